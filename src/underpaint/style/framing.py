"""Finding the painting within its mat, frame or letterbox."""

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from underpaint.media.arrays import Pixels, resize, scaled, size_of

SIDE = 400  # the picture is examined at this longer side
DEEPEST = 0.42  # of a side, for a border
STEP = 7  # levels across a border's inner edge
STRAIGHT = 0.6  # the share of that edge that must show such a step
PLAIN = 0.3  # how much a border may vary along its length, against the painting
SLANT = 5  # rows that the edge of a frame may cross, in a photo taken a little askew


def unframed(rgb: Pixels) -> tuple[slice, slice]:
    """The rows and columns inside any borders.

    A border is plain along its length and ends in a straight edge, as the white paper round a
    drawing does not. It counts if all four sides have one, or two opposite sides the same.
    """
    small = resize(rgb, scaled(size_of(rgb), min(SIDE / max(size_of(rgb)), 1))).astype(np.float32)
    if min(small.shape[:2]) < 32:
        return np.s_[:, :]
    sides = small, small[::-1], small.swapaxes(0, 1), small.swapaxes(0, 1)[::-1]
    depths = [_border_depth(side) for side in sides]
    spans = []
    for axis, pair in enumerate((slice(0, 2), slice(2, 4))):
        (first, last), (one, other), whole = depths[pair], sides[pair], rgb.shape[axis]
        are_bars = first and last and max(np.ptp(x[0], axis=0).max() for x in (one, other)) < STEP
        if not (all(depths) or (are_bars and np.abs(one[0] - other[0]).max() < STEP)):
            first = last = 0
        factor = whole / small.shape[axis]
        spans.append(slice(round(first * factor), whole - round(last * factor)))
    return spans[0], spans[1]


def _border_depth(picture: NDArray[np.float32]) -> int:
    """How many rows at the top are border."""
    height, width = picture.shape[:2]
    middle = np.ascontiguousarray(picture[:, width * 3 // 10 : width * 7 // 10])
    smooth = cv2.blur(middle, (max(width // 25, 1), 1))  # so that a carved frame is plain too
    variation = smooth.std(1).max(1)
    usual = np.median(variation[height * 2 // 5 : height * 3 // 5])
    deepest = int(DEEPEST * height)
    is_plain = variation[:deepest] <= max(PLAIN * usual, 2.5)
    is_painting = np.convolve(~is_plain, np.ones(SLANT + 1), "valid") > SLANT
    end = int(is_painting.argmax()) + 1 if is_painting.any() else deepest
    steps = np.abs(middle[2 : end + 2] - middle[:end]).max(2) > STEP
    edges = np.flatnonzero((steps.mean(1) >= STRAIGHT) & is_plain[:end])
    return int(edges[-1]) + 3 if len(edges) else 0
