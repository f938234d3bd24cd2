"""Quantisation-aware training of the compact network, and its export in 8-bit integers.

Layers compute through one of three sets of operations: `FloatOps`, `FakeQuantOps` in training, and
`IntegerOps` for export. No library's quantiser is used, because the last two also rewrite layers:
see `FakeQuantOps.last_conv` and `IntegerOps`.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, interpolate, pad

# Without VNNI, a processor adds pairs of products in 16 bits, which a full byte would overflow.
WEIGHT_LEVELS = 63
AROUND = (1, 1, 1, 1)


class Film(nn.Module):
    """Marks where the style scales and shifts each channel; `normalised` adds instance norm."""

    def __init__(self, channels: int, normalised: bool = False) -> None:
        super().__init__()
        self.channels, self.normalised = channels, normalised


type Modulate = Callable[[Film, Tensor], Tensor]


class FloatOps:
    """Plain floats. Layers call `quantise` and `relu` on the maps that subclasses quantise."""

    def __init__(self, modulate: Modulate) -> None:
        self.modulate = modulate

    def quantise(self, x: Tensor, signed: bool = True) -> Tensor:
        return x

    def relu(self, x: Tensor) -> Tensor:
        return self.quantise(x.relu(), signed=False)

    def first_conv(self, layer: nn.Conv2d, pixels: Tensor) -> Tensor:
        return self.conv(layer, (pixels - 0.5) * 4)

    def conv(self, layer: nn.Conv2d, x: Tensor) -> Tensor:
        return self._convolve(x, layer.weight, layer.bias, layer.stride[0])

    def upsample(self, x: Tensor) -> Tensor:
        """To twice the size. Bilinear leaves no grid."""
        return interpolate(x, scale_factor=2, mode="bilinear")

    def last_conv(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return self._convolve(x, weight, bias, 1)

    def _convolve(self, x: Tensor, weight: Tensor, bias: Tensor | None, stride: int) -> Tensor:
        return conv2d(pad(x, AROUND, "reflect") if weight.shape[2] > 1 else x, weight, bias, stride)


class Ranges(nn.Module):
    """The largest magnitude of each quantised map, learned, in the order of the forward pass."""

    INITIAL, PACE = 12, 10

    def __init__(self, count: int) -> None:
        super().__init__()
        self.logarithms = nn.Parameter(torch.zeros(count))

    def forward(self) -> Tensor:
        return self.INITIAL * (self.PACE * self.logarithms).exp()


def _fake_quantise(x: Tensor, step: Tensor) -> Tensor:
    """Round to multiples of `step`, which is one value or one for each entry of the first axis."""
    steps = x / (step := step.reshape(-1, 1, 1, 1))
    return (steps + (steps.round() - steps).detach()) * step


def _step(weight: Tensor) -> Tensor:
    return weight.detach().abs().amax((1, 2, 3)).clamp_min(1e-6) / WEIGHT_LEVELS


class FakeQuantOps(FloatOps):
    """Rounds maps to 8 bits and weights to 7, with learned steps (LSQ; Esser et al., 2020)."""

    def __init__(self, modulate: Modulate, ranges: Tensor) -> None:
        super().__init__(modulate)
        self.ranges = iter(ranges.unbind())

    def quantise(self, x: Tensor, signed: bool = True) -> Tensor:
        return self._activations(x, next(self.ranges) / (127 if signed else 255), zero=128 * signed)

    def first_conv(self, layer: nn.Conv2d, pixels: Tensor) -> Tensor:
        return self._first_conv(layer, pad(pixels, AROUND, "reflect"))

    def conv(self, layer: nn.Conv2d, x: Tensor) -> Tensor:
        weight = self._weights(layer.weight, _step(layer.weight))
        return self._convolve(x, weight, layer.bias, layer.stride[0])

    def last_conv(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """Each filter's centre makes up for the rounding of the rest, or a grid would show."""
        step = _step(weight).amax(0) * 1.1  # room for that
        rounded = _fake_quantise(weight, step)
        whole = _fake_quantise(weight.sum((2, 3), keepdim=True), step)
        weight = rounded + pad(whole - rounded.sum((2, 3), keepdim=True), AROUND)
        return self._convolve(x, self._weights(weight, step), bias, 1)

    def _first_conv(self, layer: nn.Conv2d, pixels: Tensor) -> Tensor:
        """Pixels are bytes already, so their centring moves into the weights."""
        step = _step(weight := 4 * layer.weight)
        bias = layer.bias - _fake_quantise(weight, step).sum((1, 2, 3)) / 2  # type: ignore[operator]
        with torch.autocast(pixels.device.type, enabled=False):
            return conv2d(pixels, self._weights(weight, step), bias, layer.stride)

    def _activations(self, x: Tensor, step: Tensor, zero: int) -> Tensor:
        return _fake_quantise(x.float().clamp(-zero * step, (255 - zero) * step), step)

    def _weights(self, weight: Tensor, step: Tensor) -> Tensor:
        return _fake_quantise(weight, step)


class IntegerOps(FakeQuantOps):
    """The same sums, in the forms that OpenVINO runs fastest.

    Mirroring a large map costs half as much as convolving it. So the picture gains a `BORDER`, to
    be cut off the result, and the decoder's maps are padded with zeros.
    """

    BORDER = 8
    _is_decoding = False

    def first_conv(self, layer: nn.Conv2d, pixels: Tensor) -> Tensor:
        """It takes bytes as (N, H, W, 3). In that layout, joining the border on is a plain copy."""
        wide = self.BORDER + 1  # the convolution takes one pixel
        for axis in (2, 1):
            starts = 1, pixels.shape[axis] - wide - 1
            first, last = (pixels.narrow(axis, start, wide).flip(axis) for start in starts)
            rows = [part.flatten(2) for part in (first, pixels, last)]
            pixels = torch.cat(rows, axis).unflatten(2, (-1, 3))
        floats = pixels.permute(0, 3, 1, 2) / 255
        return self._first_conv(
            layer, self._activations(floats, floats.new_tensor(1 / 255), zero=0)
        )

    def upsample(self, x: Tensor) -> Tensor:
        """Doubled pixels, then blurred by 1, 2, 1: that is bilinear."""
        self._is_decoding, taps = True, x.new_tensor([0.25, 0.5, 0.25])
        blur = (taps[:, None] * taps).repeat(x.shape[1], 1, 1, 1)
        blur = self._weights(blur, x.new_tensor(1 / 16))
        return conv2d(interpolate(x, scale_factor=2), blur, padding=1, groups=x.shape[1])

    def _convolve(self, x: Tensor, weight: Tensor, bias: Tensor | None, stride: int) -> Tensor:
        if self._is_decoding:
            return conv2d(x, weight, bias, stride, weight.shape[2] // 2)
        return super()._convolve(x, weight, bias, stride)

    def _activations(self, x: Tensor, step: Tensor, zero: int) -> Tensor:
        """Unsigned, because OpenVINO goes wrong when it adds to a signed map."""
        if not torch.onnx.is_in_onnx_export():
            return super()._activations(x, step, zero)
        return _through_integers(x, step, torch.full_like(step, zero, dtype=torch.uint8))

    def _weights(self, weight: Tensor, step: Tensor) -> Tensor:
        if not torch.onnx.is_in_onnx_export():
            return super()._weights(weight, step)
        return _through_integers(weight, step, torch.zeros_like(step, dtype=torch.int8))


def _through_integers(x: Tensor, step: Tensor, zero: Tensor) -> Tensor:
    """The pair of ONNX operators that lets an engine choose its integer kernels."""
    for name, kind in (("QuantizeLinear", zero.dtype), ("DequantizeLinear", x.dtype)):
        x = torch.onnx.ops.symbolic(name, (x, step, zero), {"axis": 0}, dtype=kind, shape=x.shape)
    return x
