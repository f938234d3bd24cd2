"""Which pixels a picture's statistics are taken from, and how much each counts."""

import math

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, resize, size_of

AREA = 2_200_000  # pixels; a 1080p frame is surveyed whole
PATCH = 208
LEAST_DETAIL = 1.5  # levels between pixels 4 apart
LEAST_CONTRAST = 6  # levels of deviation; from twice as many a picture is not empty at all
BACKDROP = 0.3  # the most that one colour may count for
ALIKE = 6  # levels within which colours are one; from twice as many they are two


def is_sampled_whole(size: tuple[int, int]) -> bool:
    """Whether `sample` leaves a picture of this size as it is."""
    return size[0] * size[1] <= AREA


def sample(pixels: Pixels) -> Pixels:
    """The picture itself or, of a large one, evenly spread patches side by side.

    A reduced copy would be busier than the picture, and so give strokes too timid for it.
    """
    height, width = pixels.shape[:2]
    if is_sampled_whole((width, height)):
        return pixels
    longest = max(math.isqrt(AREA), AREA // min(height, width))
    for axis, side in enumerate((height, width)):
        if side > longest:
            count = longest // PATCH
            starts = ((np.arange(count) + 0.5) * side / count - PATCH / 2).astype(int)
            starts -= starts % 8  # a hidden signal is read by whole cells
            pixels = pixels.take((starts[:, None] + np.arange(PATCH)).ravel(), axis)
    return pixels


def full_weight(pixels: Pixels) -> Pixels:
    """The weight by which every pixel counts fully."""
    return np.full(pixels.shape[:2], 255, np.uint8)


def subsample(pixels: Pixels) -> Pixels:
    """About 64 x 64 evenly spread pixels, without a copy."""
    return pixels[:: max(len(pixels) // 64, 1), :: max(pixels.shape[1] // 64, 1)]


def without_backdrop(view: Pixels, weight: Pixels) -> Pixels:
    """The `weight`, lowered on a plain colour that takes up too much of it.

    Otherwise a backdrop gets the whole palette, as blotches and a halo, and the subject little.
    """
    colours, counts = subsample(view).reshape(-1, 3), subsample(weight).ravel()
    if not counts.any():
        return weight
    usual = np.median(colours[counts > 0], axis=0).astype(np.int16)

    def likeness(pixels: Pixels) -> NDArray[np.float32]:
        return np.clip(2 - np.abs(pixels - usual).max(-1) / np.float32(ALIKE), 0, 1)

    share = float(np.average(likeness(colours), weights=counts))
    if share <= BACKDROP:
        return weight
    kept = max(BACKDROP / share * (1 - share) / (1 - BACKDROP), 1 / 255)
    lowered = (255 - 255 * (1 - kept) * likeness(view[::4, ::4])).round().astype(np.uint8)
    return np.ceil(resize(lowered, size_of(view)) * (weight / np.float32(255))).astype(np.uint8)


def flatness(pixels: Pixels) -> float:
    """From 0 for a picture with any usual amount of detail, to 1 for one without any."""
    if min(pixels.shape[:2]) <= 4:
        return 1
    here, there = subsample(pixels[4:, 4:]), subsample(pixels[:-4, :-4]).astype(np.int16)
    return max(1 - float(np.abs(here - there).mean()) / LEAST_DETAIL, 0)


def emptiness(pixels: Pixels) -> float:
    """From 0 for a picture with any usual contrast, to 1 for one colour with a little grain."""
    deviation = subsample(pixels).std((0, 1)).max()
    return float(np.clip(2 - deviation / LEAST_CONTRAST, 0, 1))


def filled(pixels: Pixels, amount: float) -> Pixels:
    """A copy mixed with a pattern of every tone, to be surveyed in place of an empty picture.

    The pattern takes up the palette, so that a light picture gets only its lights.
    """
    pattern = _pattern(pixels)
    scene = 115 + 75 * pattern[..., :1] + 10 * pattern
    return (pixels + amount * (scene - pixels)).clip(0, 255).astype(np.uint8)


def textured(pixels: Pixels, amount: float) -> Pixels:
    """A copy with fixed noise added, to be surveyed in place of a flat picture.

    The statistics of a flat picture would make the network turn the faintest noise into a blaze.
    """
    return (pixels + (12 * amount * _pattern(pixels)).round()).clip(0, 255).astype(np.uint8)


def _pattern(pixels: Pixels) -> NDArray[np.float32]:
    """Fixed noise of their shape, with a deviation of 1 and detail at three scales."""
    rng = np.random.default_rng(0)
    cells = (
        rng.uniform(-1, 1, (128 // c, 128 // c, 3)).repeat(c, 0).repeat(c, 1) for c in (2, 8, 32)
    )
    rows, columns = (np.arange(side) % 128 for side in pixels.shape[:2])
    return sum(cells, np.zeros(1)).astype(np.float32)[rows][:, columns]
