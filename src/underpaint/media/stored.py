"""A picture's numbers exactly as they are stored: no rotation, colour conversion or clearing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from underpaint.media.arrays import Pixels, from_floats, is_float_array, to_array, to_eight_bits
from underpaint.media.decoding import decoding, load
from underpaint.media.pictures import Source, file_of, name_of, open_picture, read_picture


@dataclass(frozen=True)
class Stored:
    """uint8 samples: `rgb` is (H, W, 3); `alpha` is (H, W), or None if all is opaque."""

    rgb: Pixels
    luma: Pixels
    """(H, W, 1) from a JPEG, whose own luma is exact where RGB is clipped; else the RGB again."""
    alpha: Pixels | None


def read_stored(source: Source) -> Stored:
    """Read a file, PIL image or array. Raises `UnderpaintError` as `read_picture` does."""
    if isinstance(source, Image.Image):
        path = getattr(source, "filename", "")
        if source.format == "JPEG" and path and Path(path).is_file():
            return read_stored(path)
        with decoding(name_of(source)):
            return _of_image(source)
    if not isinstance(source, np.ndarray):
        with open_picture(file := file_of(source)) as image, decoding(file):
            return read_unloaded(image)
    pixels = read_picture(source)
    if source.shape[2:] == (4,):
        exact: Any = source
        if is_float_array(exact):
            exact = to_eight_bits(from_floats(exact))
        return _of_image(Image.fromarray(exact))
    return Stored(pixels, pixels, None)


def read_unloaded(image: Image.Image) -> Stored:
    """As `read_stored`, for a picture that is open but not yet decoded."""
    image.draft("YCbCr", None)
    return _of_image(image)


def _of_image(image: Image.Image) -> Stored:
    load(image, name_of(image))
    if image.has_transparency_data:
        pixels = to_array(image.convert("RGBA"))
        rgb, alpha = np.ascontiguousarray(pixels[..., :3]), pixels[..., 3]
        return Stored(rgb, rgb, alpha if alpha.min() < 255 else None)
    rgb = to_array(image if image.mode == "RGB" else image.convert("RGB"))
    return Stored(
        rgb, to_array(image.getchannel(0))[..., None] if image.mode == "YCbCr" else rgb, None
    )
