"""A picture's numbers exactly as they are stored: not turned, converted or cleared."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from underpaint.media.arrays import Pixels, to_array
from underpaint.media.pictures import Source, decoding, name_of, open_picture, read_picture


@dataclass(frozen=True)
class Stored:
    rgb: Pixels
    luma: Pixels
    """(H, W, 1) from a JPEG, whose own luma is exact where RGB is clipped; else the RGB again."""
    alpha: Pixels | None


def read_stored(source: Source) -> Stored:
    if isinstance(source, Image.Image):
        path = getattr(source, "filename", "")
        if source.format == "JPEG" and path and Path(path).is_file():
            return read_stored(path)
        with decoding(name_of(source)):
            return _of_image(source)
    if isinstance(source, str | os.PathLike):
        with open_picture(Path(source)) as image, decoding(source):
            return read_unloaded(image)
    pixels = read_picture(source)
    if source.shape[2:] == (4,):
        return _of_image(Image.fromarray(source))
    return Stored(pixels, pixels, None)


def read_unloaded(image: Image.Image) -> Stored:
    """Of a picture that has just been opened."""
    image.draft("YCbCr", None)
    return _of_image(image)


def _of_image(image: Image.Image) -> Stored:
    if image.has_transparency_data:
        pixels = to_array(image.convert("RGBA"))
        rgb, alpha = np.ascontiguousarray(pixels[..., :3]), pixels[..., 3]
        return Stored(rgb, rgb, alpha if alpha.min() < 255 else None)
    rgb = to_array(image if image.mode == "RGB" else image.convert("RGB"))
    return Stored(
        rgb, to_array(image.getchannel(0))[..., None] if image.mode == "YCbCr" else rgb, None
    )
