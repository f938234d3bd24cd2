"""A learned linear transformation (Li, Liu, Kautz and Yang, 2019)."""

import torch
from torch import Tensor, nn

from underpaint.lab.methods.sctnet.transforms.base import (
    REDUCED,
    Maps,
    Transform,
    funnel,
    mix_channels,
    second_moment,
)
from underpaint.lab.nets.statistics import average


class Summary(nn.Module):
    """From features to their means (N, C) and a matrix learned from their covariance."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convs, self.full = funnel(channels, 3, padding=1), nn.Linear(REDUCED**2, REDUCED**2)

    def forward(self, x: Tensor, weight: Tensor | None) -> Tensor:
        mean = average(x, weight)
        covariance = second_moment(self.convs(x - mean[..., None, None]), weight)
        return torch.cat([mean, self.full(covariance)], 1)


class Linear(Transform):
    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        self.content, self.style = Summary(channels), Summary(channels)
        self.reduce = nn.Conv2d(channels, REDUCED, 1)
        self.restore = nn.Conv2d(REDUCED, channels, 1)

    def describe(self, style: Maps, weight: Tensor | None) -> Tensor:
        return self.style(style[0], weight)

    def survey(self, content: Maps, code: Tensor, weight: Tensor | None) -> Tensor:
        return torch.cat([self.content(content[0], weight), code], 1)

    def forward(self, content: Maps, conditioning: Tensor) -> Tensor:
        own_mean, own, mean, other = conditioning.split([self.channels, REDUCED**2] * 2, 1)
        matrix = other.reshape(-1, REDUCED, REDUCED) @ own.reshape(-1, REDUCED, REDUCED)
        reduced = self.reduce(content[0] - own_mean[..., None, None])
        return self.restore(mix_channels(matrix, reduced)) + mean[..., None, None]
