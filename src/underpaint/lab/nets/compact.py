"""The compact SCTNet: a small U-net, steered by the style through a scale and shift per channel.

Three calls split the work. `describe` turns a style's measures into a code. `survey` paints a
picture and folds the code and every statistic into one vector, the brush. `paint`
needs only the brush, so it is purely local: tiles agree, and equal pixels get equal paint.
"""

from collections.abc import Callable
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, interpolate, pad

from underpaint.lab.nets import colour
from underpaint.lab.nets.methods.base import REDUCED
from underpaint.lab.nets.methods.sct import CompactSCT
from underpaint.lab.nets.statistics import moments, points, weigh
from underpaint.lab.nets.steered import PALETTE, Steered

FEATURE_FLOOR = 1e-2  # added to variances, so that noise in a flat picture is not amplified


class Film(nn.Module):
    """Marks a place where the style scales and shifts each channel, normalised first or not."""

    def __init__(self, channels: int, normalised: bool = False) -> None:
        super().__init__()
        self.channels, self.normalised = channels, normalised


Steer = Callable[[Film, Tensor], Tensor]


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 2 + stride, stride, 1, padding_mode="reflect")


def _affine(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    return torch.addcmul(shift.to(x.dtype), x, scale.to(x.dtype))


class Down(nn.Module):
    """Half the resolution."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.shrink, self.conv = _conv(inputs, outputs, stride=2), _conv(outputs, outputs)
        self.film = Film(outputs, normalised=True)

    def forward(self, x: Tensor, steer: Steer) -> Tensor:
        return steer(self.film, self.conv(self.shrink(x).relu()))


class Residual(nn.Module):
    def __init__(self, channels: int, normalised: bool = False) -> None:
        super().__init__()
        self.first, self.first_film = _conv(channels, channels), Film(channels, normalised)
        self.second, self.second_film = _conv(channels, channels), Film(channels)

    def forward(self, x: Tensor, steer: Steer) -> Tensor:
        inner = steer(self.first_film, self.first(x)).relu()
        return x + steer(self.second_film, self.second(inner))


class Up(nn.Module):
    """Twice the resolution, joined with the encoder's features there. Bilinear leaves no grid."""

    def __init__(self, inputs: int, outputs: int, blocks: int) -> None:
        super().__init__()
        self.narrow, self.film = nn.Conv2d(inputs, outputs, 1), Film(outputs, normalised=True)
        self.blocks = nn.ModuleList(Residual(outputs) for _ in range(blocks))

    def forward(self, x: Tensor, skip: Tensor, steer: Steer) -> Tensor:
        x = interpolate(self.narrow(x), scale_factor=2, mode="bilinear")
        x = steer(self.film, x + skip)
        for block in self.blocks:
            x = block(x, steer)
        return x


class Subpixel(nn.Module):
    """Three channels of 2 x 2 sub-pixels, as twelve.

    The four sub-pixels of a channel share their bias and their answer to a flat input. Left free,
    they learn a checkerboard, which is the cheapest way to look like fine texture to VGG.
    """

    def __init__(self, inputs: int) -> None:
        super().__init__()
        first = torch.randn(3, 1, inputs, 3, 3) / (9 * inputs) ** 0.5
        self.weight, self.bias = (
            nn.Parameter(first.repeat(1, 4, 1, 1, 1)),
            nn.Parameter(torch.zeros(3)),
        )

    def forward(self, x: Tensor) -> Tensor:
        flat = self.weight.mean((3, 4), keepdim=True)
        weight = (self.weight - flat + flat.mean(1, keepdim=True)).flatten(0, 1)
        bias = self.bias[:, None].expand(3, 4).flatten()
        return conv2d(pad(x, (1, 1, 1, 1), "reflect"), weight, bias)


def _finish(raw: Tensor, colours: Tensor) -> Tensor:
    """Map the colours and unfold the sub-pixels: one product for even rows and one for odd ones."""
    count, _, height, width = raw.shape
    matrix = colours[:, 3:].reshape(-1, 3, 3).mT[:, :, None, None]
    matrix = (matrix * torch.eye(4, device=raw.device)[..., None]).reshape(-1, 1, 12, 2, 6)
    with torch.autocast(raw.device.type, enabled=False):
        rows = raw.permute(0, 2, 3, 1)[:, :, None] @ matrix.transpose(2, 3)
    rows = rows.reshape(count, 2 * height, 6 * width) + colours[:, None, :3].repeat(1, 1, 2 * width)
    return rows.unflatten(2, (2 * width, 3)).permute(0, 3, 1, 2)


class CompactSCTNet(Steered):
    def __init__(
        self, measures: int, widths: tuple[int, int, int], hidden: int, match: float
    ) -> None:
        """`match`, from 0 to 1, is how far colours are corrected towards the style's."""
        super().__init__()
        self.match = match
        fine, middle, coarse = widths
        self.entry = _conv(3, fine, stride=2)
        self.down_middle, self.down_coarse = Down(fine, middle), Down(middle, coarse)
        self.sct = CompactSCT(coarse)
        self.blocks = nn.ModuleList(Residual(coarse, normalised=True) for _ in range(3))
        self.up_middle, self.up_fine = Up(coarse, middle, blocks=2), Up(middle, fine, blocks=1)
        self.exit = Subpixel(fine)

        self.films = [module for module in self.modules() if isinstance(module, Film)]
        self.sizes = [film.channels for film in self.films for _ in ("scale", "shift")]
        self.add_reader(measures, hidden)
        self.head = nn.Linear(hidden, sum(self.sizes) + REDUCED * CompactSCT.RANK)
        with torch.no_grad():
            self.head.weight.mul_(0.1)

    def describe(self, measures: Tensor) -> Tensor:
        predicted = self.head(self.read(measures)).float()
        films, factor = predicted[:, : sum(self.sizes)], predicted[:, sum(self.sizes) :]
        identity = [1 - i % 2 for i, size in enumerate(self.sizes) for _ in range(size)]
        films = films + films.new_tensor(identity)
        return torch.cat([films, self.sct.covariance(factor), measures[:, :PALETTE]], 1)

    def survey(
        self, pixels: Tensor, code: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        films, covariance, palette = self._split(code)
        weight = None if mask is None else weigh(mask, self.STRIDE)

        def sampled(x: Tensor) -> Tensor:
            return x if weight is None else points(x, int(x.shape[2] // weight.shape[2]))

        def steer(film: Film, x: Tensor) -> Tensor:
            if film.normalised:
                mean, deviation = moments(sampled(x), weight, FEATURE_FLOOR)
                scale, shift = (part.flatten(1) for part in films[film])
                scale = scale / deviation
                films[film] = scale[..., None, None], (shift - mean * scale)[..., None, None]
            return _affine(x, *films[film])

        raw = self._run(pixels, steer, covariance)
        colours = colour.recolouring(sampled(raw)[:, ::4], palette, self.match, weight)
        folded = torch.cat(list(chain(*films.values())), 1).flatten(1)
        return _finish(raw, colours), torch.cat([folded, covariance, colours], 1)

    def paint(self, pixels: Tensor, brush: Tensor) -> Tensor:
        """The painting, not yet clamped to [0, 1]."""
        films, covariance, colours = self._split(brush)
        raw = self._run(pixels, lambda film, x: _affine(x, *films[film]), covariance)
        return _finish(raw, colours)

    def _run(self, pixels: Tensor, steer: Steer, covariance: Tensor) -> Tensor:
        fine = self.entry((pixels - 0.5) * 4).relu()
        middle = self.down_middle(fine, steer).relu()
        x = self.sct(self.down_coarse(middle, steer), covariance)
        for block in self.blocks:
            x = block(x, steer)
        x = self.up_fine(self.up_middle(x, middle, steer), fine, steer)
        return self.exit(x.relu()).float()

    def _split(self, vector: Tensor) -> tuple[dict[Film, tuple[Tensor, Tensor]], Tensor, Tensor]:
        films, covariance, colours = vector.split([sum(self.sizes), REDUCED**2, PALETTE], 1)
        parts = films[..., None, None].split(self.sizes, 1)
        pairs = zip(parts[0::2], parts[1::2], strict=True)
        return dict(zip(self.films, pairs, strict=True)), covariance, colours
