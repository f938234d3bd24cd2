"""Strokes of any size. Large ones are painted small, enlarged, and made crisp again."""

import numpy as np

from underpaint.media.arrays import Pixels, size_of, strips
from underpaint.painting.tiles import tiled
from underpaint.runtime.model import Model, Vector


def paint_natively(model: Model, pixels: Pixels, brush: Vector) -> Pixels:
    """Every pixel at its own resolution."""
    return tiled(lambda part: model.paint(part, brush), model.card, pixels)


def magnify(coarse: Pixels, fine: Pixels) -> None:
    """Give `fine` the broad strokes of the smaller `coarse`, and leave it its detail."""
    import cv2

    broad = cv2.resize(fine, size_of(coarse), interpolation=cv2.INTER_AREA)
    change = cv2.resize(
        coarse.astype(np.int16) - broad, size_of(fine), interpolation=cv2.INTER_CUBIC
    )
    for rows in strips(fine):
        fine[rows] = (change[rows] + fine[rows]).clip(0, 255)
