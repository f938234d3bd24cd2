"""Measures of how well a photo was turned into a painting. Pictures are uint8 RGB.

Each picture is first scaled to one area, so that scores do not depend on resolution. A measure
gives None where it is undefined, as `outlines` is for a photo that has none.
"""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from underpaint.lab.evaluation.metrics import with_area
from underpaint.media.arrays import Pixels

type Floats = NDArray[Any]

AREA = 518**2  # what DINOv2 was trained on
CONTRAST = 0.22  # the standard deviation that every grey picture is given
FAINT = 0.1  # a squared Lab gradient too weak to have a direction


def brushwork(
    photo: Pixels, style: Pixels, result: Pixels, features: Callable[[Tensor], Tensor]
) -> float | None:
    """The percentage of the gap from the photo's patches to the style's that the result closes.

    The gap is a Chamfer distance between sets of patch features, taken in grey so that the palette
    counts for little. `features` maps (3, H, W) in [0, 1] to (layers, patches, channels).
    """
    sets = [features(torch.tensor(_grey(x)).expand(3, -1, -1)) for x in (photo, style, result)]
    given = torch.cat(sets[:2], 1)
    mean, deviation = given.mean(1, keepdim=True), given.std(1, keepdim=True)
    source, target, reached = ((x - mean) / deviation for x in sets)
    gap, left = chamfer_distance(source, target), chamfer_distance(reached, target)
    return 100 * float(1 - (left / gap).mean()) if gap.min() > 1e-4 else None


def chamfer_distance(a: Tensor, b: Tensor) -> Tensor:
    """The mean cosine distance to the nearest vector of the other set, averaged over both ways.

    The sets are (..., n, channels) and (..., m, channels).
    """
    distances = 1 - normalize(a, dim=-1) @ normalize(b, dim=-1).mT
    return (distances.amin(-1).mean(-1) + distances.amin(-2).mean(-1)) / 2


def outlines(photo: Pixels, result: Pixels) -> float | None:
    """Whether the result's edges are parallel to the photo's: 1 if so, 0 by chance, -1 if across.

    It is the least-squares slope of the result's orientation field on the photo's, over the half of
    the photo that has the stronger gradients.
    """
    wanted, strength = _orientation(photo)
    counted = strength > max(np.median(strength), 1e-6)
    wanted, found = wanted[counted], _orientation(result)[0][counted]
    return (
        float(np.vdot(wanted, found).real / np.vdot(wanted, wanted).real) if wanted.any() else None
    )


def layout(photo: Pixels, result: Pixels) -> float | None:
    """Pearson's correlation of the two in grey, band-passed to shapes coarser than strokes."""
    a, b = (_blur(x, 2) - _blur(x, 12) for x in (_grey(photo), _grey(result)))
    if a.std() < 1e-5:
        return None
    return float(np.corrcoef(a.flat, b.flat)[0, 1]) if b.std() >= 1e-5 else 0.0


def palette(style: Pixels, result: Pixels) -> float:
    """The sliced Wasserstein distance, in Lab units, between the colours of 32 x 32 thumbnails."""
    directions = np.random.default_rng(0).standard_normal((3, 64))

    def quantiles(pixels: Pixels) -> Floats:
        colours = _lab(cv2.resize(pixels, (32, 32), interpolation=cv2.INTER_AREA))
        return np.sort(colours.reshape(-1, 3) @ directions, 0)

    along_each = np.abs(quantiles(style) - quantiles(result)).mean(0)
    return float(np.mean(along_each / np.linalg.norm(directions, axis=0)))


def _orientation(pixels: Pixels) -> tuple[Floats, Floats]:
    """The structure tensor over Lab's three channels, so that edges of hue alone count too.

    Gives a complex field, whose angle is twice the gradient's and whose length is the coherence
    from 0 to 1, and the tensor's trace.
    """
    down, across = np.gradient(_blur(_lab(with_area(pixels, AREA)), 1), axis=(0, 1))
    squares = np.square(across + 1j * down)
    doubled, trace = squares.sum(2), _blur(np.abs(squares).sum(2), 2)
    return (_blur(doubled.real, 2) + 1j * _blur(doubled.imag, 2)) / (trace + FAINT), trace


def _grey(pixels: Pixels) -> Floats:
    """Luma in [0, 1] at the standard area, with mean 0.5 and the standard contrast."""
    luma = cv2.cvtColor(with_area(pixels, AREA), cv2.COLOR_RGB2GRAY)
    gain = CONTRAST / (luma.std() or 1)
    return np.clip(0.5 + gain * (luma - luma.mean()), 0, 1).astype(np.float32)


def _lab(pixels: Floats) -> Floats:
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def _blur(values: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(values, (0, 0), sigma)
