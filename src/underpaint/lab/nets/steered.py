"""How both compact networks read a style's measures."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

PALETTE = 12  # the leading numbers of a style's measures, and the trailing ones of its code


class Steered(nn.Module, ABC):
    """Pixels are RGB in [0, 1] as (N, 3, H, W), with sides that are multiples of `STRIDE`."""

    STRIDE = 8
    entry: nn.Conv2d

    def add_reader(self, measures: int, hidden: int) -> None:
        self.typical = nn.Buffer(torch.zeros(measures))
        self.variation = nn.Buffer(torch.ones(measures))
        self.mlp = nn.Sequential(
            nn.Linear(measures, hidden), nn.SiLU(), nn.Linear(hidden, hidden), nn.SiLU()
        )

    def calibrate(self, measures: Tensor) -> None:
        """Learn from many styles' measures how to standardise them."""
        variation, typical = torch.std_mean(_compress(measures), 0, correction=0)
        self.typical.copy_(typical)
        self.variation.copy_(variation + 0.02)

    def read(self, measures: Tensor) -> Tensor:
        return self.mlp((_compress(measures) - self.typical) / self.variation)

    @abstractmethod
    def describe(self, measures: Tensor) -> Tensor:
        """A style's code. A weighted mean of codes is the code of a mixed style."""

    @abstractmethod
    def survey(
        self, pixels: Tensor, code: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The result for `pixels` by their own statistics, and the brush that repeats it."""

    @abstractmethod
    def paint(self, pixels: Tensor, brush: Tensor) -> Tensor:
        """Takes no statistics, so it is local."""


def _compress(measures: Tensor) -> Tensor:
    return torch.cat([measures[:, :PALETTE] * 4, measures[:, PALETTE:].sqrt()], 1)
