"""Pixels in memory: uint8 arrays, (H, W, 3) sRGB or (H, W, 4) with straight alpha."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

STRIP = 4_000_000  # pixels


def to_array(image: Image.Image) -> Pixels:
    """In strips, because Pillow's own conversion holds two more copies of a large picture."""
    width, height = image.size
    if width * height <= STRIP:
        return np.asarray(image)
    pixels = np.empty(
        (height, width, len(image.getbands()))[: 2 if image.mode == "L" else 3], np.uint8
    )
    rows = max(STRIP // width, 1)
    for top in range(0, height, rows):
        pixels[top : top + rows] = np.asarray(image.crop((0, top, width, min(top + rows, height))))
    return pixels


def size_of(pixels: Pixels) -> tuple[int, int]:
    """Width and height."""
    return pixels.shape[1], pixels.shape[0]


def scaled(size: tuple[int, int], factor: float) -> tuple[int, int]:
    return max(round(size[0] * factor), 1), max(round(size[1] * factor), 1)


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Without aliasing, and without letting what lies under transparent pixels bleed out."""
    if size == size_of(pixels):
        return pixels
    return to_array(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS, reducing_gap=2))


def flatten(pixels: Pixels, shade: int = 255) -> Pixels:
    """RGB, with any transparency laid over a grey of that shade."""
    if pixels.shape[2] == 3:
        return pixels
    image, backdrop = Image.fromarray(pixels), Image.new("RGB", size_of(pixels), (shade,) * 3)
    backdrop.paste(image, mask=image)
    return to_array(backdrop)


def strips(pixels: Pixels) -> Iterator[slice]:
    """Rows, few enough at a time to stay in the processor's cache."""
    rows = max(100_000 // pixels.shape[1], 1)
    return (slice(top, top + rows) for top in range(0, len(pixels), rows))
