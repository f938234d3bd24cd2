"""CUT's generator and patch discriminator (Park, Efros, Zhang and Zhu, 2020).

Pixels are RGB in [0, 1] as (N, 3, H, W). Both resample through a blur, against aliasing.
"""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm, conv2d, interpolate, leaky_relu, pad

from underpaint.lab.methods.sctnet.transforms.base import standardise
from underpaint.lab.nets.statistics import moments, weigh

type Norm = Callable[[Tensor], Tensor]


def instance_norm(x: Tensor) -> Tensor:
    """Instance normalisation that stays channels-last, which torch's own does not."""
    return torch.cat([batch_norm(one, None, None, training=True) for one in x.split(1)])


def _halve(x: Tensor) -> Tensor:
    """Every second pixel, after a blur of (1, 2, 1) / 4 each way."""
    taps, channels = x.new_tensor((0.25, 0.5, 0.25)), x.shape[1]
    kernel = (taps[:, None] * taps).repeat(channels, 1, 1, 1)
    return conv2d(pad(x, (1, 1, 1, 1), "reflect"), kernel, stride=2, groups=channels)


def _conv(inputs: int, outputs: int, kernel: int = 3, bias: bool = False) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, 1, kernel // 2, bias=bias, padding_mode="reflect")


class Generator(nn.Module):
    """A ResNet at a quarter of the resolution. Its first half also encodes for the losses."""

    STRIDE = 4

    def __init__(self, width: int = 64, blocks: int = 9) -> None:
        super().__init__()
        widths = width, 2 * width, 4 * width
        self.entry, self.exit = _conv(3, width, 7), _conv(width, 3, 7, bias=True)
        self.down = nn.ModuleList(_conv(a, b) for a, b in pairwise(widths))
        self.first, self.second = (
            nn.ModuleList(_conv(4 * width, 4 * width) for _ in range(blocks)) for _ in range(2)
        )
        self.up = nn.ModuleList(_conv(a, b) for a, b in pairwise(widths[::-1]))
        self.channels = [3, 2 * width, 4 * width, 4 * width, 4 * width]

    def forward(self, pixels: Tensor, norm: Norm = instance_norm) -> tuple[Tensor, list[Tensor]]:
        """The translation, and what `encode` gives."""
        *features, result = self._stages(pixels, norm)
        return result, features

    def encode(self, pixels: Tensor) -> list[Tensor]:
        """The pixels, both downward convolutions, and the first and the middle block."""
        return list(islice(self._stages(pixels, instance_norm), len(self.channels)))

    def survey(self, pixels: Tensor, code: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The translation, and as conditioning the statistics of every norm, then the code."""
        found: list[Tensor] = []

        def norm(x: Tensor) -> Tensor:
            weight = weigh(mask, int(mask.shape[2] // x.shape[2]))
            found.append(torch.cat(moments(x, weight), 1))
            return standardise(x, found[-1])[0]

        return self(pixels, norm)[0], torch.cat([*found, code], 1)

    def paint(self, pixels: Tensor, conditioning: Tensor) -> Tensor:
        def norm(x: Tensor) -> Tensor:
            nonlocal conditioning
            x, conditioning = standardise(x, conditioning)
            return x

        return self(pixels, norm)[0]

    def _stages(self, pixels: Tensor, norm: Norm) -> Iterator[Tensor]:
        yield (x := pixels * 2 - 1)
        x = norm(self.entry(x)).relu()
        for conv in self.down:
            yield (x := conv(x))
            x = _halve(norm(x).relu())
        for i, (first, second) in enumerate(zip(self.first, self.second, strict=True)):
            x = x + norm(second(norm(first(x)).relu()))
            if i in (0, len(self.first) // 2):
                yield x
        for conv in self.up:
            x = norm(conv(interpolate(x, scale_factor=2, mode="bilinear"))).relu()
        yield self.exit(x).float().tanh() / 2 + 0.5


class Discriminator(nn.Module):
    """A score for each patch of about 70 pixels. Sides are at least 32."""

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        widths = 3, width, 2 * width, 4 * width, 8 * width, 1
        self.convs = nn.ModuleList(
            nn.Conv2d(a, b, 4, padding=1, bias=i in (0, 4))
            for i, (a, b) in enumerate(pairwise(widths))
        )

    def forward(self, pixels: Tensor) -> Tensor:
        x = pixels * 2 - 1
        for i, conv in enumerate(list(self.convs)[:-1]):
            x = leaky_relu(instance_norm(conv(x)) if i else conv(x), 0.2)
            x = _halve(x) if i < 3 else x
        return self.convs[-1](x).float()
