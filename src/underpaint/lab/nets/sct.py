"""The Simple Covariance Transformation (CCPL paper, section 3.2), as published and compact."""

import torch
from torch import Tensor, nn
from torch.nn.functional import instance_norm

from underpaint.lab.nets.statistics import average, gram, mean_and_covariance

REDUCED = 32


def transform(covariance: Tensor, content: Tensor) -> Tensor:
    """Multiply the channels of (N, C, H, W) by a matrix (N, C, C)."""
    rows = content.permute(0, 2, 3, 1).flatten(1, 2) @ covariance.mT
    return rows.unflatten(1, content.shape[2:]).permute(0, 3, 1, 2)


def _funnel(channels: int, kernel: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    while channels > 128:
        layers += [nn.Conv2d(channels, channels // 2, kernel), nn.ReLU()]
        channels //= 2
    return nn.Sequential(*layers, nn.Conv2d(channels, REDUCED, 1))


class SCT(nn.Module):
    """Figure 4. As in the authors' code, the style's matrix is not re-centred after `snet`."""

    def __init__(self, channels: int = 512) -> None:
        super().__init__()
        self.cnet, self.snet = _funnel(channels, 1), _funnel(channels, 3)
        self.restore = nn.Conv2d(REDUCED, channels, 1)

    def describe(self, style: Tensor) -> tuple[Tensor, Tensor]:
        """The style's reduced covariance (N, 32, 32) and its channel means (N, C, 1, 1)."""
        mean = average(style)[..., None, None]
        return gram(*mean_and_covariance(self.snet(style - mean))), mean

    def forward(self, content: Tensor, covariance: Tensor, mean: Tensor) -> Tensor:
        return self.restore(transform(covariance, self.cnet(instance_norm(content)))) + mean


class CompactSCT(nn.Module):
    """A residual SCT whose covariance, I + L L^T, is predicted from the style's measures."""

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
        return content + self.restore(transform(matrix, self.reduce(content)))
