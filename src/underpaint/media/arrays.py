"""Pixels in memory: (H, W, 3) sRGB or (H, W, 4) with straight alpha.

They are uint8; only the photo mode also takes and gives uint16.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
lazy import cv2

from underpaint.errors import UnderpaintError

Pixels = NDArray[np.unsignedinteger[Any]]
Floats = NDArray[np.floating[Any]]

STRIP = 4_000_000  # pixels
OVERSHOOT = 0.25  # how far resampling may leave a float beyond 0 and 1


def to_array(image: Image.Image) -> Pixels:
    """An 8-bit PIL image as an array, which may be read-only."""
    width, height = image.size
    if width * height <= STRIP:
        return np.asarray(image)
    # In strips, because Pillow's own conversion holds two more copies of the picture.
    pixels = np.empty(
        (height, width, len(image.getbands()))[: 2 if image.mode == "L" else 3], np.uint8
    )
    rows = max(STRIP // width, 1)
    for top in range(0, height, rows):
        pixels[top : top + rows] = np.asarray(image.crop((0, top, width, min(top + rows, height))))
    return pixels


def size_of(pixels: NDArray[Any]) -> tuple[int, int]:
    """Width and height."""
    return pixels.shape[1], pixels.shape[0]


def scaled(size: tuple[int, int], factor: float) -> tuple[int, int]:
    """A width and height times `factor`, rounded, and at least 1."""
    return max(round(size[0] * factor), 1), max(round(size[1] * factor), 1)


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Lanczos-resize to (width, height), with alpha premultiplied so that no colour bleeds."""
    if size == size_of(pixels):
        return pixels
    if pixels.dtype == np.uint16:
        return _resize_deep(pixels, size)
    return to_array(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS, reducing_gap=2))


def _resize_deep(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    def plane(values: Any) -> Any:
        image = Image.fromarray(values.astype(np.float32))
        return np.asarray(image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2))

    if pixels.shape[2] == 3:
        planes = [plane(pixels[..., i]) for i in range(3)]
    else:
        alpha = plane(weight := pixels[..., 3].astype(np.float32))
        planes = [*(plane(pixels[..., i] * weight) / alpha.clip(1) for i in range(3)), alpha]
    return np.dstack([x.round().clip(0, 65535).astype(np.uint16) for x in planes])


def to_eight_bits(pixels: Pixels) -> Pixels:
    """Round uint16 pixels to uint8; uint8 ones are returned as they are."""
    if pixels.dtype == np.uint8:
        return pixels
    return np.asarray(cv2.convertScaleAbs(pixels, alpha=1 / 257))


def is_float_array(picture: object) -> bool:
    return isinstance(picture, np.ndarray) and picture.dtype.kind == "f"


def from_floats(values: Floats) -> Pixels:
    """Values from 0 to 1 as uint16. Raises `UnderpaintError` if they are on another scale."""
    least, most = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
    if not (least >= -OVERSHOOT and most <= 1 + OVERSHOOT):
        raise UnderpaintError(f"an array of floats goes from 0 to 1, not {least:g} to {most:g}")
    return (values.astype(np.float32).clip(0, 1) * 65535 + 0.5).astype(np.uint16)


def like(pixels: Pixels, picture: Any) -> NDArray[Any]:
    """The pixels as floats from 0 to 1 if `picture` is an array of floats, else as they are."""
    if not is_float_array(picture):
        return pixels
    return (pixels / np.float32(np.iinfo(pixels.dtype).max)).astype(picture.dtype, copy=False)


def flatten(pixels: Pixels, shade: int = 255) -> Pixels:
    """RGB, with any transparency laid over a grey of that shade."""
    if pixels.shape[2] == 3:
        return pixels
    if pixels.dtype == np.uint16:
        grey, alpha = np.float32(257 * shade), pixels[..., 3:] / np.float32(65535)
        return (grey + (pixels[..., :3] - grey) * alpha).round().astype(np.uint16)
    image, backdrop = Image.fromarray(pixels), Image.new("RGB", size_of(pixels), (shade,) * 3)
    backdrop.paste(image, mask=image)
    return to_array(backdrop)


def strips(pixels: Pixels) -> Iterator[slice]:
    """Slices that cover all rows, each small enough to stay in the processor's cache."""
    rows = max(100_000 // pixels.shape[1], 1)
    return (slice(top, top + rows) for top in range(0, len(pixels), rows))


def rounded_up(side: int, stride: int, least: int) -> int:
    """`side` rounded up to a multiple of `stride`, or `least` if that is more."""
    return max(side + -side % stride, least)


def padded(pixels: Pixels, stride: int, least: int) -> Pixels:
    """Pad by reflection at the right and the bottom, until both sides are `rounded_up`."""
    pads = [(0, rounded_up(side, stride, least) - side) for side in pixels.shape[:2]]
    if not np.any(pads):
        return pixels
    return np.pad(pixels, pads + [(0, 0)] * (pixels.ndim - 2), "symmetric")


def cropped(result: Any, original: Pixels) -> Any:
    """Crop `result` to the height and width of `original`, which undoes `padded`."""
    return result[: original.shape[0], : original.shape[1]]
