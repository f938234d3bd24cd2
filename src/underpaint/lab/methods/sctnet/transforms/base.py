"""The interface of a feature transform, and the maths that several of them use."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from underpaint.lab.nets.statistics import moments

REDUCED = 32  # the channels that SCT and Linear take covariances of

type Maps = Sequence[Tensor]


class Transform(nn.Module, ABC):
    """Gives the content's features a style.

    Maps are (N, C, H, W), one for each of `LEVELS`. A `weight` is for the first, or None.
    """

    LEVELS = 1
    """How many of VGG's blocks it reads, from the decoder's own down."""
    MIXABLE = True
    """Whether a weighted mean of codes is a mixed style."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channels = channels

    @abstractmethod
    def describe(self, style: Maps, weight: Tensor | None) -> Tensor:
        """The style's code, (N, n)."""

    def survey(self, content: Maps, code: Tensor, weight: Tensor | None) -> Tensor:
        """The conditioning (N, m): the content's channel means and deviations, then the code."""
        return torch.cat([*moments(content[0], weight), code], 1)

    @abstractmethod
    def forward(self, content: Maps, conditioning: Tensor) -> Tensor:
        """The features to decode. No statistic is taken here, so it is local."""


def standardise(x: Tensor, conditioning: Tensor) -> tuple[Tensor, Tensor]:
    """x normalised by the means and deviations that lead the conditioning, and the rest of that."""
    count = x.shape[1]
    mean, deviation = (
        conditioning[:, :count, None, None],
        conditioning[:, count : 2 * count, None, None],
    )
    return (x - mean) / deviation, conditioning[:, 2 * count :]


def mix_channels(matrix: Tensor, content: Tensor) -> Tensor:
    """Multiply the channels of (N, C, H, W) by a matrix (N, C, C)."""
    rows = content.permute(0, 2, 3, 1).flatten(1, 2) @ matrix.mT
    return rows.unflatten(1, content.shape[2:]).permute(0, 3, 1, 2)


def second_moment(x: Tensor, weight: Tensor | None) -> Tensor:
    """F F^T / HW in float32, flat as (N, C * C)."""
    rows = x.float().flatten(2)
    shares = torch.ones_like(rows[:, :1]) if weight is None else weight.flatten(2) + 1e-6
    with torch.autocast(x.device.type, enabled=False):
        return ((rows * (shares / shares.sum(2, keepdim=True))) @ rows.mT).flatten(1)


def funnel(channels: int, kernel: int, padding: int = 0) -> nn.Sequential:
    """Halve the channels down to 128, then go to `REDUCED`: by 1 x 1, unless it is padded."""
    layers: list[nn.Module] = []
    while channels > 128:
        layers += [nn.Conv2d(channels, channels // 2, kernel, padding=padding), nn.ReLU()]
        channels //= 2
    return nn.Sequential(*layers, nn.Conv2d(channels, REDUCED, 1 + 2 * padding, padding=padding))
