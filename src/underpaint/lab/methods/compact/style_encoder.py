"""The compact networks' style encoder: VGG's statistics, and an MLP that embeds them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import chain

import torch
from torch import Tensor, nn

from underpaint.lab.nets.colour import palette
from underpaint.lab.nets.statistics import moments, points, weigh
from underpaint.lab.nets.vgg import width

PALETTE = 12  # the leading numbers of a style's statistics, and the trailing ones of its code


def style_statistics(
    pixels: Tensor, features: Iterable[Tensor], mask: Tensor | None = None
) -> Tensor:
    """A style as (N, n): its `palette`, then the channel means and deviations of each VGG layer.

    `mask`, (N, 1, H, W) in [0, 1], says how much each pixel counts.
    """
    if mask is None:
        return torch.cat([palette(pixels), *chain(*map(moments, features))], 1)
    parts = [palette(pixels[..., ::3, ::3], weigh(mask, 3))]
    # Every third position is plenty, and does not fall in step with a JPEG's blocks.
    for x, (scale, cell) in zip(features, ((1, 3), (2, 3), (4, 1), (8, 1)), strict=True):
        parts += moments(points(x, cell), weigh(mask, scale * cell))
    return torch.cat(parts, 1)


def count_statistics(layers: Iterable[str]) -> int:
    """The length of `style_statistics` for these layers of VGG."""
    return PALETTE + 2 * sum(map(width, layers))


class StyleConditioned(nn.Module, ABC):
    """A network that a style conditions through its statistics alone.

    Pixels are RGB in [0, 1] as (N, 3, H, W), with sides that are multiples of `STRIDE`.
    """

    STRIDE = 8
    entry: nn.Conv2d

    def add_style_mlp(self, statistics: int, hidden: int) -> None:
        self.typical = nn.Buffer(torch.zeros(statistics))
        self.variation = nn.Buffer(torch.ones(statistics))
        self.mlp = nn.Sequential(
            nn.Linear(statistics, hidden), nn.SiLU(), nn.Linear(hidden, hidden), nn.SiLU()
        )

    def calibrate(self, statistics: Tensor) -> None:
        """Learn from many styles' statistics how to standardise them."""
        variation, typical = torch.std_mean(_compress(statistics), 0, correction=0)
        self.typical.copy_(typical)
        self.variation.copy_(variation + 0.02)

    def embed(self, statistics: Tensor) -> Tensor:
        """From `style_statistics` to a vector (N, hidden)."""
        return self.mlp((_compress(statistics) - self.typical) / self.variation)

    @abstractmethod
    def describe(self, statistics: Tensor) -> Tensor:
        """A style's code (N, n). A weighted mean of codes is the code of a mixed style."""

    @abstractmethod
    def survey(
        self, pixels: Tensor, code: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The result, and the conditioning (N, m): the code with the picture's statistics in it."""

    @abstractmethod
    def paint(self, pixels: Tensor, conditioning: Tensor) -> Tensor:
        """The same result from a conditioning. It takes no statistics, so tiles agree."""


def _compress(statistics: Tensor) -> Tensor:
    return torch.cat([statistics[:, :PALETTE] * 4, statistics[:, PALETTE:].sqrt()], 1)
