"""Writing pictures: at high quality, atomically, and with no metadata at all."""

import logging
import os
import zlib
from pathlib import Path
from typing import Any

from PIL import Image

from underpaint.errors import UnderpaintError, blame
from underpaint.media import sixteen_bit
from underpaint.media.arrays import Pixels, flatten, size_of, to_array, to_eight_bits
from underpaint.media.atomic import atomic

JPEG = {"format": "JPEG", "quality": 95, "subsampling": "4:4:4"}
# Paintings hold few repeats for zlib to find: this is nearly as small, and far faster.
PNG = {"format": "PNG", "compress_type": zlib.Z_RLE}
TIFF = {"format": "TIFF", "compression": "tiff_lzw"}
HEIF = {"format": "HEIF", "quality": 90, "chroma": 444}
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
    """Pillow's options for a file of this name."""
    if path.suffix.lower() not in FORMATS:
        raise UnderpaintError(f"{path}: a picture is saved as one of {' '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def encode(pixels: Pixels, draft: Path, name: Path, **changes: Any) -> None:
    """Write `draft`, in the format of its suffix. Messages speak of `name`."""
    options = format_for(draft) | changes
    if pixels.itemsize == 2 and options["format"] in sixteen_bit.FORMATS:
        sixteen_bit.encode_deep(pixels, options["format"], draft, name)
        return
    pixels = to_eight_bits(pixels)
    if pixels.shape[2] == 4 and options["format"] in OPAQUE:
        log.warning("%s: this format has no transparency, so it was laid over white", name)
        pixels = flatten(pixels)
    if options["format"] == "HEIF":
        from pillow_heif import register_heif_opener

        register_heif_opener()
    with blame(name, "cannot be written", ValueError, RuntimeError):
        Image.fromarray(pixels).save(draft, **options)


def write_picture(pixels: Pixels, path: Path) -> None:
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
