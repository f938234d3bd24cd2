"""Panoramas whose ends meet. Each end is painted with a margin from the other, then joined."""

import numpy as np
lazy import cv2

from underpaint.media.arrays import Pixels, scaled, size_of

MARGIN = 20  # a panorama's width is so many margins
JOIN = 0.15  # of a margin: how far on each side of the seam strokes are cross-faded


def margin_for(width: int) -> int:
    return width // MARGIN


def wrapped(pixels: Pixels, margin: int) -> Pixels:
    """The pixels, with each end continued by `margin` columns of the other."""
    if not margin:
        return pixels
    return np.concatenate([pixels[:, -margin:], pixels, pixels[:, :margin]], axis=1)


def joined(painting: Pixels, margin: int) -> Pixels:
    """Undo `wrapped` on a painting, which shows the columns round the seam twice.

    Broad colour is blended widely, so that there is no step, and strokes narrowly, so that they
    are not doubled (Burt and Adelson).
    """
    if not margin:
        return painting
    before, after = (painting[:, x].astype("f4") for x in np.s_[-2 * margin :, : 2 * margin])
    gap = after - before
    small = cv2.resize(gap, scaled(size_of(gap), min(6 / margin, 1)), interpolation=cv2.INTER_AREA)
    broad = cv2.resize(cv2.blur(small, (3, 3)), size_of(gap))
    place = np.linspace(-1, 1, 2 * margin, dtype=np.float32)[:, None]
    wide, narrow = ((place / reach).clip(-1, 1) / 2 + 0.5 for reach in (1, JOIN))
    seam = before + wide * broad + narrow * (gap - broad)
    seam = seam.round().clip(0, np.iinfo(painting.dtype).max)
    result = painting[:, margin:-margin].copy()
    result[:, -margin:], result[:, :margin] = np.split(seam, 2, axis=1)
    return result
