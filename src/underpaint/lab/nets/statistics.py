"""Statistics over the positions of a feature map (N, C, H, W). Results are float32.

A `weight`, from `weigh`, says how much each place counts. Exported graphs use one, and read only
some `points` of a map: they would otherwise spend longer on statistics than on convolutions.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import conv2d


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
    """From (N, 1, H, W) in [0, 1] to a weight of mean 1 for the `points` of that `cell`."""
    weight = mask[..., ::cell, ::cell] + 1e-6
    return weight / weight.mean((2, 3), keepdim=True)


def average(x: Tensor, weight: Tensor | None = None) -> Tensor:
    """Each channel's mean, (N, C)."""
    return (x.float() if weight is None else x * weight).mean((2, 3))


def points(x: Tensor, cell: int) -> Tensor:
    """One position from each square of `cell`.

    As a convolution, because OpenVINO would convert the whole map to float32 ahead of a slice.
    """
    if cell == 1:
        return x
    identity = torch.eye(x.shape[1], device=x.device)[..., None, None]
    return conv2d(x, identity, stride=cell)


def _centred(x: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    mean = (x * weight).mean((2, 3), keepdim=True)
    return mean.flatten(1), x - mean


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


def gram(mean: Tensor, covariance: Tensor) -> Tensor:
    """F F^T / HW, as (N, C, C)."""
    return torch.addcmul(covariance, mean[:, :, None], mean[:, None])
