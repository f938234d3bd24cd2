"""The mean and covariance of colours, and the affine map that moves one pair onto another.

Factors are Cholesky's, in closed form so that they export. Axes are lightness first, then two of
hue, so that a map changes lightness by lightness alone and cannot fold hue edges into halos.
"""

import torch
from torch import Tensor

from underpaint.lab.nets.statistics import mean_and_covariance

# Orthonormal rows: grey, red against blue, green against magenta.
AXES = (
    (3**-0.5, 3**-0.5, 3**-0.5),
    (2**-0.5, 0.0, -(2**-0.5)),
    (-(6**-0.5), 2 * 6**-0.5, -(6**-0.5)),
)


def product(a: Tensor, b: Tensor) -> Tensor:
    """a @ b for small matrices, written out so that mixed precision leaves it in float32."""
    return (a[..., None] * b[..., None, :, :]).sum(-2)


def cholesky(covariance: Tensor, floor: float) -> Tensor:
    """Lower-triangular L with L L^T = covariance + floor I, for (N, 3, 3)."""
    columns = []
    for i in range(3):
        pivot = covariance[:, i, i : i + 1].clamp_min(0) + floor
        below = covariance[:, i + 1 :, i]
        column = torch.cat([pivot, below], 1) if i < 2 else pivot
        column = torch.nn.functional.pad(column / pivot.sqrt(), (i, 0))
        covariance = covariance - column[:, :, None] * column[:, None]
        columns.append(column)
    return torch.stack(columns, 2)


def divide(a: Tensor, lower: Tensor) -> Tensor:
    """a L^-1 for (N, 3, 3) matrices, L lower-triangular, by substitution."""
    third = a[..., 2] / lower[:, 2, 2:]
    second = (a[..., 1] - third * lower[:, 2, 1:2]) / lower[:, 1, 1:2]
    first = (a[..., 0] - second * lower[:, 1, :1] - third * lower[:, 2, :1]) / lower[:, 0, :1]
    return torch.stack([first, second, third], 2)


def palette(pixels: Tensor, weight: Tensor | None = None) -> Tensor:
    """RGB in [0, 1] as (N, 12): the mean colour, then S with S S^T the covariance, row by row."""
    mean, covariance = mean_and_covariance(pixels, weight)
    axes = pixels.new_tensor(AXES, dtype=torch.float32)
    spread = product(axes.T, cholesky(product(product(axes, covariance), axes.T), floor=1e-6))
    return torch.cat([mean, spread.flatten(1)], 1)


def whitening(pixels: Tensor, target: Tensor, match: float, weight: Tensor | None = None) -> Tensor:
    """The affine map, laid out as a `palette`, from RGB towards zero mean and unit covariance.

    Part of the covariance is the `target` palette's, so that going on to that palette multiplies no
    difference of colours by more than 1 / sqrt(1 - match).
    """
    mean, covariance = mean_and_covariance(pixels, weight)
    axes, spread = pixels.new_tensor(AXES, dtype=torch.float32), target[:, 3:].reshape(-1, 3, 3)
    mixed = match * covariance + (1 - match) * product(spread, spread.mT)
    lower = cholesky(product(product(axes, mixed), axes.T), floor=1e-5)
    matrix = product(divide(torch.eye(3, device=axes.device).expand_as(lower), lower), axes)
    return torch.cat([-(matrix * mean[:, None]).sum(2), matrix.flatten(1)], 1)


def recolouring(raw: Tensor, target: Tensor, match: float, weight: Tensor | None = None) -> Tensor:
    """The affine map, laid out as a `palette`, that takes three channels to the `target` palette.

    At `match` 0 it trusts them to have zero mean and unit covariance; at 1 it measures both.
    Anything less than 1 bounds the gain, so that a flat picture's noise is not amplified.
    """
    mean, covariance = mean_and_covariance(raw, weight)
    matrix = divide(target[:, 3:].reshape(-1, 3, 3), cholesky(match * covariance, floor=1 - match))
    offset = target[:, :3] - match * (matrix * mean[:, None]).sum(2)
    return torch.cat([offset, matrix.flatten(1)], 1)


def recolour(pixels: Tensor, affine: Tensor) -> Tensor:
    """(N, 3, H, W) through a map that is laid out as a `palette`."""
    matrix = affine[:, 3:].reshape(-1, 3, 3, 1, 1)
    return (matrix * pixels[:, None]).sum(2) + affine[:, :3, None, None]


def then(first: Tensor, *others: Tensor) -> Tensor:
    """One map for several in turn, all laid out as a `palette`."""
    offset, matrix = first[:, :3], first[:, 3:].reshape(-1, 3, 3)
    for other in others:
        after = other[:, 3:].reshape(-1, 3, 3)
        offset, matrix = (after * offset[:, None]).sum(2) + other[:, :3], product(after, matrix)
    return torch.cat([offset, matrix.flatten(1)], 1)
