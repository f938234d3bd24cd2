"""The whole palette and light: the CCPL network's colour maps, which apply at any size.

Maps are float32 (h, w, 3, 4): in each cell, the matrix that takes (R, G, B, 1) in [0, 1] to RGB.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from underpaint.media.arrays import Pixels, size_of
from underpaint.media.parallel import in_parallel
from underpaint.render.grading.grade import TO_YIQ, in_gamut
from underpaint.render.tables import RUN

type Maps = NDArray[np.float32]

HUE_GAIN = 1.5
LEAST_DETAIL = 0.48  # the share of the photo's detail that is to be left everywhere
SAFE_DETAIL = 0.62  # the share that `_safe` maps keep
FAINT = 1.5  # the deviation of lightness, in levels, below which there is no detail to keep
ROOM = 0.2  # in luma, that detail is given above black and below white


def keep_detail(maps: Maps, view: Pixels) -> Maps:
    """Give back the photo's detail where the maps flatten it, or clip it to black or white."""
    grid = maps.shape[1], maps.shape[0]
    small = np.asarray(cv2.resize(view, (2 * grid[0], 2 * grid[1]), interpolation=cv2.INTER_AREA))

    def local(values: Any) -> Any:
        return cv2.blur(cv2.resize(values, grid, interpolation=cv2.INTER_AREA), (3, 3))

    result = apply(maps, small)
    ours, theirs = _detail(small), _detail(result)
    kept = (local(ours * theirs) + FAINT**2) / (local(ours**2) + FAINT**2)
    share = (LEAST_DETAIL - kept).clip(0) / (SAFE_DETAIL - kept).clip(1e-3)
    share = cv2.blur(cv2.dilate(share, np.ones((3, 3), np.uint8)), (3, 3))
    return maps + share[..., None, None] * (_safe(local(small), local(result)) - maps)


def _detail(pixels: Pixels) -> Any:
    """The lightness, in levels, less its local mean."""
    squares = cv2.transform(pixels.astype(np.float32) ** 2, np.array([[0.21, 0.72, 0.07]]))
    lightness = np.sqrt(squares)
    return lightness - cv2.blur(lightness, (5, 5))


def _safe(photo: Pixels, result: Pixels) -> Maps:
    """Maps that lay the photo's luma detail on the result's broad colours, with room for it."""
    luma, colours = (x @ TO_YIQ / 255 for x in (photo, result))
    base = SAFE_DETAIL * luma[..., 0]
    below, above = np.minimum(base, ROOM), np.minimum(SAFE_DETAIL - base, ROOM)
    colours[..., 0] = colours[..., 0].clip(below, 1 - above)
    maps = np.empty((*photo.shape, 4), np.float32)
    maps[..., :3] = SAFE_DETAIL * TO_YIQ[:, 0]
    maps[..., 3] = in_gamut(colours.reshape(-1, 3)).reshape(photo.shape) - base[..., None]
    return maps


def limit_hue_gain(maps: Maps, view: Pixels) -> Maps:
    """Limit the gain on fine changes of hue, which in video are mostly noise."""
    colours = cv2.resize(view, maps.shape[1::-1], interpolation=cv2.INTER_AREA) / np.float32(255)
    hue = maps[..., :3] @ (np.eye(3, dtype=np.float32) - 1 / 3)
    gain = np.sqrt(np.einsum("...ij,...ij", hue, hue) / 2)
    excess = hue * (1 - HUE_GAIN / np.maximum(gain, HUE_GAIN))[..., None, None]
    offset = np.einsum("...ij,...j", excess, colours)
    return maps + np.concatenate([-excess, offset[..., None]], 3)


def apply(maps: Maps, photo: Pixels) -> Pixels:
    """Every pixel through the maps, interpolated between the centres of cells; 8 or 16 bits."""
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

    def run(strip: tuple[int, int]) -> None:
        top, bottom = strip
        colours = np.array(cv2.split(photo[top:bottom]), np.float32)
        channels: list[Any] = []
        for line in lines[above[top] : above[top] + 2].transpose(1, 2, 0, 3):
            *gains, total = shares[top:bottom] @ line
            for gain, colour in zip(gains, colours, strict=True):
                cv2.accumulateProduct(gain, colour, total)
            channels.append(cv2.addWeighted(total, 1, total, 0, 0, dtype=depth))  # round and clip
        cv2.merge(channels, result[top:bottom])

    in_parallel(run, pairwise([*starts.tolist(), len(photo)]))
    return result
