"""Writing pictures: at high quality, atomically, and with none of the input's metadata."""

import logging
import math
import os
import zlib
from pathlib import Path
from typing import Any

from PIL import Image
lazy import pillow_heif

from underpaint.errors import UnderpaintError, blame
from underpaint.media import sixteen_bit
from underpaint.media.arrays import Pixels, flatten, size_of, to_array, to_eight_bits
from underpaint.media.atomic import atomic

JPEG = {"format": "JPEG", "quality": 95, "subsampling": "4:4:4"}
# Paintings hold few repeats for zlib to find: this is nearly as small, and far faster.
PNG = {"format": "PNG", "compress_type": zlib.Z_RLE}
TIFF = {"format": "TIFF", "compression": "tiff_lzw"}
# 4:2:0, as Apple's cameras write it: macOS garbles 4:4:4 at some sizes.
HEIF = {"format": "HEIF", "quality": 90, "chroma": 420}
FORMATS: dict[str, dict[str, Any]] = {
    ".png": PNG,
    ".apng": PNG,
    ".jpg": JPEG,
    ".jpeg": JPEG,
    ".webp": {"format": "WEBP", "lossless": True, "exact": True, "method": 1, "quality": 20},
    ".avif": {"format": "AVIF", "quality": 90, "subsampling": "4:4:4", "speed": 8},
    ".heic": HEIF,
    ".heif": HEIF,
    ".tif": TIFF,
    ".tiff": TIFF,
    ".bmp": {"format": "BMP"},
    ".gif": {"format": "GIF"},
}
OPAQUE = ("JPEG", "BMP")

log = logging.getLogger(__name__)


def format_for(path: Path) -> dict[str, Any]:
    """Pillow's save options for this suffix. Raises `UnderpaintError` if it is not written."""
    if path.suffix.lower() not in FORMATS:
        raise UnderpaintError(f"{path}: a picture is saved as one of {' '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def encode(pixels: Pixels, draft: Path, name: Path, **changes: Any) -> None:
    """Write `draft` in the format of its suffix, with `changes` to that format's options.

    Errors and warnings name the file `name`. uint16 pixels keep their depth in PNG and TIFF.
    """
    options = format_for(draft) | changes
    if pixels.itemsize == 2 and options["format"] in sixteen_bit.FORMATS:
        sixteen_bit.encode_deep(pixels, options["format"], draft, name)
        return
    pixels = to_eight_bits(pixels)
    if pixels.shape[2] == 4 and options["format"] in OPAQUE:
        log.warning("%s: this format has no transparency, so it was laid over white", name)
        pixels = flatten(pixels)
    image = Image.fromarray(pixels)
    with blame(name, "cannot be written", ValueError, RuntimeError):
        if options["format"] == "HEIF":  # not as a plugin, which would change Pillow for everyone
            pillow_heif.from_pillow(image).save(draft, tile_size=_heif_tile(image), **options)
        else:
            image.save(draft, **options)


def _heif_tile(image: Image.Image) -> int:
    """The side of a HEIC's tiles: 512 like Apple's own, where that will do."""
    if max(image.size) <= 512 and (image.width % 2 or image.height % 2):
        # One tile of odd size needs a crop box, which macOS is reported to refuse; a grid does not.
        return next((side for side in (256, 128) if side < max(image.size)), 64)
    count = math.prod(math.ceil(side / 512) for side in image.size)
    return 512 if count < 1000 else 2048  # libheif reads no more than that


def write_picture(pixels: Pixels, path: Path) -> None:
    """Write a picture atomically, in the format of its suffix."""
    format_for(path)
    with atomic(path) as draft:
        encode(pixels, draft, path)


class Picture(Image.Image):
    """A PIL image whose plain `save(path)` writes as the command line does."""

    def __init__(self, pixels: Pixels) -> None:
        super().__init__()
        image = Image.fromarray(pixels)
        self.im, self._mode, self._size = image.im, image.mode, size_of(pixels)
        self.readonly = image.readonly

    def save(self, fp: Any, format: str | None = None, **params: Any) -> None:
        """Given a format, options or an open file, this is Pillow's own `save`."""
        plain = isinstance(fp, str | os.PathLike) and not format and not params
        if plain and Path(fp).suffix.lower() in FORMATS:
            write_picture(to_array(self), Path(fp))
        else:
            super().save(fp, format, **params)
