"""Strokes of any size. Large ones are painted small, enlarged, and made crisp again."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from underpaint.media.arrays import Pixels, size_of
from underpaint.painting import tiles
from underpaint.painting.grain import grain
from underpaint.runtime.model import Model, Vector


def paint_still(model: Model, pixels: Pixels, brush: Vector) -> Any:
    """Every pixel at its own resolution."""

    def paint(part: Pixels, noise: Pixels) -> Pixels:
        return model.paint(part, brush, noise)

    return tiles.tiled(paint, model.card, pixels, grain(pixels))


def paint_frames(
    model: Model, frames: Sequence[Pixels], brushes: Sequence[Vector]
) -> Iterable[Any]:
    """The same for frames, each with its brush: together, unless they need tiles."""
    if all(frame[..., 0].size <= tiles.AREA for frame in frames):
        return model.paint_frames(frames, brushes)

    def alone(frame: Pixels, brush: Vector) -> Pixels:
        return tiles.tiled(lambda x: next(model.paint_frames([x], [brush])), model.card, frame)

    return map(alone, frames, brushes, strict=False)


def magnify(coarse: Pixels, fine: Pixels) -> Pixels:
    """The broad strokes of the smaller `coarse`, with the detail of `fine`, which is used up."""
    import cv2

    broad = cv2.resize(fine, size_of(coarse), interpolation=cv2.INTER_AREA)
    change = cv2.resize(
        coarse.astype(np.int16) - broad, size_of(fine), interpolation=cv2.INTER_CUBIC
    )
    return np.asarray(cv2.add(change, fine, np.ascontiguousarray(fine), dtype=cv2.CV_8U))
