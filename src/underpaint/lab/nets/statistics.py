"""Statistics over the positions of a feature map (N, C, H, W). Results are float32.

A `weight`, from `weigh`, says how much each place counts. With one, the map is read only at the
points of its grid: exported graphs would otherwise spend longer on statistics than on convolutions.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, interpolate


class _MeanAndCovariance(torch.autograd.Function):
    """Its backward pass is one product; autograd's own passes would cost more than VGG does."""

    @staticmethod
    def forward(context: Any, x: Tensor) -> tuple[Tensor, Tensor]:
        rows = x.flatten(2).mT
        mean = rows.sum(1, keepdim=True) / rows.shape[1]  # mean() would copy to float32 first
        centred = rows - mean
        context.save_for_backward(centred)
        context.shape = x.shape
        with torch.autocast(x.device.type, enabled=False):
            return mean[:, 0].float(), (centred.mT @ centred).float() / rows.shape[1]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        (centred,) = context.saved_tensors
        mean, covariance = ((g / centred.shape[1]).to(centred.dtype) for g in gradients)
        with torch.autocast(centred.device.type, enabled=False):
            rows = torch.baddbmm(mean[:, None], centred, covariance + covariance.mT)
        return rows.unflatten(1, context.shape[2:]).permute(0, 3, 1, 2)


def weigh(mask: Tensor, cell: int) -> Tensor:
    """From (N, 1, H, W) in [0, 1] to a weight of mean 1, with a point for each square of `cell`."""
    weight = avg_pool2d(mask, cell) + 1e-6
    return weight / weight.mean((2, 3), keepdim=True)


def average(x: Tensor, weight: Tensor | None = None) -> Tensor:
    """Each channel's mean, (N, C)."""
    return (x.float() if weight is None else x * weight).mean((2, 3))


def _centred(x: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    points = interpolate(x, size=weight.shape[2:])
    mean = (points * weight).mean((2, 3), keepdim=True)
    return mean.flatten(1), points - mean


def mean_and_covariance(x: Tensor, weight: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Of the channels, as (N, C) and (N, C, C). With a weight, meant for few channels."""
    if weight is None:
        return _MeanAndCovariance.apply(x)
    mean, centred = _centred(x, weight)
    rows = centred.flatten(2)
    return mean, (rows[:, None] * (rows * weight.flatten(2))[:, :, None]).mean(3)


def deviation(covariance: Tensor, eps: float = 1e-5) -> Tensor:
    """Each channel's deviation, (N, C). `eps` is added to the variance."""
    return (covariance.diagonal(dim1=1, dim2=2) + eps).sqrt()


def moments(x: Tensor, weight: Tensor | None = None, eps: float = 1e-5) -> tuple[Tensor, Tensor]:
    """Each channel's mean and deviation, both (N, C)."""
    if weight is None:
        mean, covariance = mean_and_covariance(x)
        return mean, deviation(covariance, eps)
    mean, centred = _centred(x, weight)
    return mean, (average(centred * centred, weight) + eps).sqrt()


def normalise(x: Tensor) -> Tensor:
    """Give each channel zero mean and unit deviation."""
    return torch.nn.functional.instance_norm(x)


def gram(mean: Tensor, covariance: Tensor) -> Tensor:
    """F F^T / HW, as (N, C, C)."""
    return torch.addcmul(covariance, mean[:, :, None], mean[:, None])
