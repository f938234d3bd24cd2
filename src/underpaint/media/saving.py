"""Writing pictures: at high quality, atomically, tagged as sRGB, and with chosen metadata."""

import io
import logging
import math
import os
import zlib
from pathlib import Path
from typing import Any, BinaryIO, Self

from PIL import ExifTags, Image
lazy import pillow_heif
lazy from PIL.PngImagePlugin import PngInfo

from underpaint.errors import UnderpaintError, blame
from underpaint.media import sixteen_bit
from underpaint.media.arrays import Pixels, flatten, size_of, to_array, to_eight_bits
from underpaint.media.atomic import atomic
from underpaint.media.metadata import NO_METADATA, Metadata
from underpaint.media.profiles import srgb_profile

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


def encode(
    pixels: Pixels, draft: Path, name: Path, metadata: Metadata = NO_METADATA, **changes: Any
) -> None:
    """Write `draft` in the format of its suffix, with `changes` to that format's options.

    Errors and warnings name the file `name`. uint16 pixels keep their depth in PNG and TIFF.
    """
    options = format_for(draft) | changes
    with blame(name, "cannot be written"), draft.open("w+b") as file:
        _encode(pixels, file, name, metadata, options)


def _encode(
    pixels: Pixels, file: BinaryIO, name: object, metadata: Metadata, options: dict[str, Any]
) -> None:
    format = options["format"]
    options = options | tags_for(format, size_of(pixels), metadata)
    if format in ("BMP", "GIF") and (metadata.main or metadata.shot):
        log.warning("%s: this format holds no date, author or camera", name)
    with blame(name, "cannot be written", ValueError, RuntimeError):
        if pixels.itemsize == 2 and format in sixteen_bit.FORMATS:
            sixteen_bit.encode_deep(pixels, options, file)
            return
        pixels = to_eight_bits(pixels)
        if pixels.shape[2] == 4 and format in OPAQUE:
            log.warning("%s: this format has no transparency, so it was laid over white", name)
            pixels = flatten(pixels)
        image = Image.fromarray(pixels)
        if format == "HEIF":  # not as a plugin, which would change Pillow for everyone
            pillow_heif.from_pillow(image).save(file, tile_size=_heif_tile(image), **options)
        else:
            image.save(file, **options)


def tags_for(format: str, size: tuple[int, int], metadata: Metadata) -> dict[str, Any]:
    """Pillow's save options that tag a picture of this format and size."""
    dpi, xmp = metadata.dpi_at(size), metadata.xmp(size)
    exif = metadata.exif(None if format in ("JPEG", "PNG") else dpi)
    tags: dict[str, Any] = {"icc_profile": srgb_profile(), "dpi": dpi, "xmp": xmp}
    if format == "PNG" and xmp:
        tags["pnginfo"] = PngInfo()
        tags["pnginfo"].add_itxt("XML:com.adobe.xmp", xmp)
    if format == "TIFF" and xmp:
        exif[ExifTags.Base.XMLPacket] = xmp
    if format == "TIFF" and metadata.shot:  # libtiff, which compresses, writes no second directory
        tags["compression"] = "raw"
    if format == "TIFF":
        tags["tiffinfo"] = exif
    elif exif:
        (block := Image.Exif()).update(exif)
        tags["exif"] = block.tobytes()
    return {name: value for name, value in tags.items() if value}


def _heif_tile(image: Image.Image) -> int:
    """The side of a HEIC's tiles: 512 like Apple's own, where that will do."""
    if max(image.size) <= 512 and (image.width % 2 or image.height % 2):
        # One tile of odd size needs a crop box, which macOS is reported to refuse; a grid does not.
        return next((side for side in (256, 128) if side < max(image.size)), 64)
    count = math.prod(math.ceil(side / 512) for side in image.size)
    return 512 if count < 1000 else 2048  # libheif reads no more than that


def write_picture(pixels: Pixels, path: Path, metadata: Metadata = NO_METADATA) -> None:
    """Write a picture atomically, in the format of its suffix."""
    format_for(path)
    with atomic(path) as draft:
        encode(pixels, draft, path, metadata)


class Picture(Image.Image):
    """A PIL image that is saved as the command line does it."""

    metadata = NO_METADATA

    def __init__(self, pixels: Pixels) -> None:
        super().__init__()
        image = Image.fromarray(pixels)
        self.im, self._mode, self._size = image.im, image.mode, size_of(pixels)
        self.readonly = image.readonly

    def __getstate__(self) -> list[Any]:
        return [*super().__getstate__(), self.metadata]

    def __setstate__(self, state: list[Any]) -> None:
        super().__setstate__(state)
        self.metadata = state[-1]

    def tagged(self, metadata: Metadata) -> Self:
        """Set the metadata that it is saved with, and return it."""
        self.metadata = metadata
        if dpi := metadata.dpi_at(self.size):
            self.info["dpi"] = dpi
        return self

    def save(self, fp: Any, format: str | None = None, **params: Any) -> None:
        """Write to a path or an open file. With `params`, the other settings are Pillow's."""
        is_path = isinstance(fp, str | os.PathLike)
        name = Path(fp) if is_path else Path(str(getattr(fp, "name", "the file")))
        options = FORMATS.get(f".{format}".lower() if format else name.suffix.lower())
        if not (is_path or format or name.suffix):
            raise UnderpaintError('an open file needs a format, as in save(file, "png")')
        if options is None:
            super().save(fp, format, **params)
        elif params:
            tags = tags_for(options["format"], self.size, self.metadata)
            super().save(fp, options["format"], **tags | params)
        elif is_path:
            with atomic(name) as draft, draft.open("w+b") as file:
                _encode(to_array(self), file, name, self.metadata, options)
        else:  # a socket or a pipe cannot seek, as some encoders do
            _encode(to_array(self), buffer := io.BytesIO(), name, self.metadata, options)
            fp.write(buffer.getvalue())

    def encode(self, format: str = "png") -> bytes:
        """The bytes of its file, in a format named by its suffix."""
        if f".{format}".lower() not in FORMATS:
            raise UnderpaintError(f"format must be one of {' '.join(x[1:] for x in FORMATS)}")
        self.save(buffer := io.BytesIO(), format)
        return buffer.getvalue()
