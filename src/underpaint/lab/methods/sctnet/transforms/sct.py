"""The Simple Covariance Transformation (CCPL paper, section 3.2), as published and compact."""

import torch
from torch import Tensor, nn

from underpaint.lab.methods.sctnet.transforms.base import (
    REDUCED,
    Maps,
    Transform,
    funnel,
    mix_channels,
    second_moment,
    standardise,
)
from underpaint.lab.nets.statistics import average


class SCT(Transform):
    """Figure 4. As in the authors' code, the style's matrix is not re-centred after `snet`."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        self.cnet, self.snet = funnel(channels, 1), funnel(channels, 3)
        self.restore = nn.Conv2d(REDUCED, channels, 1)

    def describe(self, style: Maps, weight: Tensor | None) -> Tensor:
        """The style's channel means, then its reduced covariance."""
        mean, lost = average(style[0], weight), len(self.snet) // 2  # snet does not pad
        inner = None if weight is None else weight[..., lost:-lost, lost:-lost]
        covariance = second_moment(self.snet(style[0] - mean[..., None, None]), inner)
        return torch.cat([mean, covariance], 1)

    def forward(self, content: Maps, conditioning: Tensor) -> Tensor:
        standard, code = standardise(content[0], conditioning)
        mean, covariance = code.split([self.channels, REDUCED**2], 1)
        fused = mix_channels(covariance.reshape(-1, REDUCED, REDUCED), self.cnet(standard))
        return self.restore(fused) + mean[..., None, None]


class CompactSCT(nn.Module):
    """A residual SCT whose covariance, I + L L^T, is predicted from the style's statistics."""

    RANK = 8

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.reduce = nn.Conv2d(channels, REDUCED, 1)
        self.restore = nn.Conv2d(REDUCED, channels, 1)

    def covariance(self, factor: Tensor) -> Tensor:
        """From L, flat as (N, 32 * RANK), to the matrix, flat as (N, 32 * 32)."""
        factor = factor.reshape(-1, REDUCED, self.RANK)
        return (torch.eye(REDUCED, device=factor.device) + factor @ factor.mT).flatten(1)

    def forward(self, content: Tensor, covariance: Tensor) -> Tensor:
        matrix = covariance.reshape(-1, REDUCED, REDUCED)
        return content + self.restore(mix_channels(matrix, self.reduce(content)))
