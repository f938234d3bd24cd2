"""Applying a colour table to a picture, quickly."""

from collections.abc import Callable
from typing import Any

import numpy as np
lazy import cv2

from underpaint.media.arrays import Pixels
from underpaint.media.cube import Table, interpolation
from underpaint.media.parallel import in_parallel

RUN = 125_000  # pixels that are mapped at a time, within the processor's cache
FINEST = 127  # nodes; OpenCV's remap takes under 32,767 rows, and there are 256 for each node


def look_up(table: Table, photo: Pixels) -> Pixels:
    """RGB of 8 or 16 bits through a table, interpolated trilinearly."""
    result = np.empty(photo.shape, photo.dtype)
    rows = min(max(RUN // photo.shape[1], 1), 32_000)
    quick = photo.dtype == np.uint8 and len(table) <= FINEST and photo.size > 256 * len(table) ** 2
    convert = _by_levels(table) if quick else _by_slices(table, np.iinfo(photo.dtype).max)

    def run(top: int) -> None:
        for left in range(0, photo.shape[1], 32_000):
            part = np.s_[top : top + rows, left : left + 32_000]
            result[part] = convert(photo[part])

    in_parallel(run, range(0, len(photo), rows))
    return result


def _stacked(table: Table) -> Table:
    """The table as one picture, a slice for each blue. It is RGBA, which OpenCV maps fastest."""
    return np.asarray(cv2.cvtColor(table.reshape(-1, table.shape[2], 3), cv2.COLOR_RGB2RGBA))


def _remap(sheet: Table, across: Any, down: Any) -> Any:
    return cv2.remap(sheet, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _by_levels(table: Table) -> Callable[[Pixels], Any]:
    """For 8 bits: with a slice for each level of blue, one bilinear look-up does it all."""
    nodes = len(table)
    blues = interpolation(nodes, np.arange(256) / 255)
    slices = blues @ _stacked(255 * table).reshape(nodes, -1)
    sheet, step = slices.reshape(-1, nodes, 4), (nodes - 1) / 255

    def convert(pixels: Pixels) -> Any:
        red, green, blue = cv2.split(pixels)
        across = cv2.addWeighted(red, step, red, 0, 0, dtype=cv2.CV_32F)
        down = cv2.addWeighted(green, step, blue, nodes, 0, dtype=cv2.CV_32F)
        return cv2.cvtColor(cv2.convertScaleAbs(_remap(sheet, across, down)), cv2.COLOR_RGBA2RGB)

    return convert


def _by_slices(table: Table, white: int) -> Callable[[Pixels], Any]:
    """For any depth: bilinear look-ups in the two nearest slices."""
    nodes, sheet = len(table), _stacked(white * table)

    def convert(pixels: Pixels) -> Any:
        red, green, blue = (x * np.float32((nodes - 1) / white) for x in cv2.split(pixels))
        below = np.minimum(np.floor(blue), nodes - 2)
        low, high = (_remap(sheet, red, green + (below + n) * nodes) for n in (0, 1))
        return (low + (blue - below)[..., None] * (high - low)).round().clip(0, white)[..., :3]

    return convert
