"""The photo mode: colour maps are worked out on a small view, and applied at any size.

Maps are float32 (h, w, 3, 4): in each cell, the matrix that takes (R, G, B, 1) in [0, 1] to RGB.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, size_of, to_eight_bits
from underpaint.painting.options import Options

Maps = NDArray[np.float32]

SIDE = 448  # the view has about this area
STEP = 16  # and its sides are multiples of this, so that similar shapes share one compiled graph
HUE_GAIN = 1.5
RUN = 125_000  # pixels that are mapped at a time, within the processor's cache


def view_size(size: tuple[int, int], options: Options) -> tuple[int, int]:
    """A larger stroke makes it smaller, so that the light changes over broader areas."""
    stroke = {"auto": 1, "native": 0.5}.get(str(options.stroke)) or max(float(options.stroke), 0.5)
    factor = min(SIDE / stroke / math.sqrt(size[0] * size[1]), 8 * SIDE / max(size), 1)
    width, height = (max(round(side * factor / STEP), 1) * STEP for side in size)
    return width, height


def view(photo: Pixels, size: tuple[int, int]) -> Pixels:
    """In 8 bits. Of a large photo, 16 pixels are read for each of the view's."""
    import cv2

    double = 2 * size[0], 2 * size[1]
    if photo.shape[1] > double[0]:
        photo = np.asarray(cv2.resize(photo, double))
    return to_eight_bits(np.asarray(cv2.resize(photo, size, interpolation=cv2.INTER_AREA)))


def hush(maps: Maps, view: Pixels) -> Maps:
    """Limit the gain on fine changes of hue, which in video are mostly noise. Cells keep theirs."""
    import cv2

    colours = cv2.resize(view, maps.shape[1::-1], interpolation=cv2.INTER_AREA) / np.float32(255)
    hue = maps[..., :3] @ (np.eye(3, dtype=np.float32) - 1 / 3)
    gain = np.sqrt(np.einsum("...ij,...ij", hue, hue) / 2)
    excess = hue * (1 - HUE_GAIN / np.maximum(gain, HUE_GAIN))[..., None, None]
    offset = np.einsum("...ij,...j", excess, colours)
    return maps + np.concatenate([-excess, offset[..., None]], 3)


def apply(maps: Maps, photo: Pixels) -> Pixels:
    """Every pixel through the maps, interpolated between the centres of cells; 8 or 16 bits."""
    import cv2

    (width, height), result = size_of(photo), np.empty(photo.shape, photo.dtype)
    depth = cv2.CV_8U if photo.dtype == np.uint8 else cv2.CV_16U
    scaled = maps * np.array([1, 1, 1, np.iinfo(photo.dtype).max], np.float32)
    planes = scaled.transpose(0, 2, 3, 1).reshape(-1, maps.shape[1])
    lines = cv2.resize(planes, (width, len(planes))).reshape(-1, 3, 4, width)
    places = ((np.arange(height) + 0.5) * len(maps) / height - 0.5).clip(0, len(maps) - 1)
    above = np.minimum(places.astype(int), len(maps) - 2)
    shares = np.stack([above + 1 - places, places - above], 1).astype(np.float32)
    breaks = np.diff(above, prepend=-1) > 0
    breaks[:: max(RUN // width, 1)] = True
    starts = np.flatnonzero(breaks)

    def run(top: int, bottom: int) -> None:
        colours = np.array(cv2.split(photo[top:bottom]), np.float32)
        channels: list[Any] = []
        for line in lines[above[top] : above[top] + 2].transpose(1, 2, 0, 3):
            *gains, total = shares[top:bottom] @ line
            for gain, colour in zip(gains, colours, strict=True):
                cv2.accumulateProduct(gain, colour, total)
            channels.append(cv2.addWeighted(total, 1, total, 0, 0, dtype=depth))  # round and clip
        cv2.merge(channels, result[top:bottom])

    with ThreadPoolExecutor(min(cv2.getNumThreads(), 4, 1 + width * height // (8 * RUN))) as pool:
        list(pool.map(run, starts, [*starts[1:], height]))
    return result
