"""Reading pictures as a colour-managed viewer shows them: upright, and in sRGB."""

import logging
import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
lazy from pillow_heif import HeifImageFile

from underpaint.errors import UnderpaintError
from underpaint.media import jpeg, raw
from underpaint.media.arrays import Floats, Pixels, from_floats, to_array, to_eight_bits
from underpaint.media.decoding import TOO_LARGE, check_size, load, pillow_limit_lifted
from underpaint.media.decoding import decoding as decoding
from underpaint.media.memory import Encoded, MemoryFile, buffered
from underpaint.media.profiles import profile_of, to_srgb

Source = str | os.PathLike[str] | Encoded | Image.Image | Pixels | Floats

# Pillow opens more, but some of those run other programs (EPS) or are videos (MPEG).
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF", "PPM", "JPEG2000")
SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .mpo .png .apng .gif .bmp .webp .tif .tiff .avif .heic .heif .hif "
    ".ppm .pgm .jp2".split()
)
HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
AVIF_HEAD = 65536  # bytes that hold its description

log = logging.getLogger(__name__)


class NotAPictureError(UnderpaintError):
    """The file is in no picture format that we read. It may yet be a video."""


def read_picture(source: Source) -> Pixels:
    """Read any `Source` as upright sRGB. Of an animation, the first frame.

    Returns uint8 (H, W, 3), or (H, W, 4) if some of it is transparent. Raises `UnderpaintError`
    for anything unreadable or too large, and logs a warning for a JPEG that is partly damaged.
    """
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, Image.Image):
        name = name_of(source)
        with decoding(name):
            return to_pixels(source, name)
    source = file_of(source)
    with open_picture(source) as image, decoding(source):
        if image.format == "TIFF" and _is_preview(image):
            log.warning("%s: this is marked as a reduced copy of a larger picture", source)
        if image.format == "TIFF" and getattr(image, "n_frames", 1) > image.tell() + 1:
            log.warning("%s: only its first page is read", source)
        load(image, source)
        if image.format in ("JPEG", "MPO") and jpeg.is_damaged(source.read_bytes(), image):
            log.warning("%s: its data is damaged, so parts of the picture may be wrong", source)
        return to_pixels(image, source)


def file_of(source: object) -> Path | MemoryFile:
    """The file that a path, bytes or an open file stands for. Raises for any other type."""
    if isinstance(source, str | os.PathLike):
        return Path(source)
    if isinstance(found := buffered(source), MemoryFile):
        return found
    advice = "; give one at a time, or call stream for a clip's frames"
    raise UnderpaintError(
        f"a picture is a path, bytes, open file, PIL image or array, not {type(source).__name__}"
        + advice * isinstance(source, list | tuple | Iterator)
    )


def name_of(source: Source, otherwise: str = "the picture") -> str:
    """The name of a picture in messages: its path if it has one, else `otherwise`."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "filename", "") or otherwise)


def open_picture(path: Path | MemoryFile) -> Image.Image:
    """Open a picture by its contents, and read only its header. The caller closes it.

    Raises `NotAPictureError` for an unknown format, and `UnderpaintError` for a camera's raw file
    or a picture that is too large.
    """
    with decoding(path), ExitStack() as on_error:
        with path.open("rb") as file:
            head = file.read(64)
            if raw.is_raw(file):
                raise UnderpaintError(
                    f"{path}: a camera's raw file; develop it first, to JPEG or TIFF for example"
                )
        is_heif = head[4:8] == b"ftyp" and head[8:12] in HEIF_BRANDS and b"avif" not in head
        image: Image.Image = HeifImageFile(_openable(path)) if is_heif else _open_with_pillow(path)
        if image.format == "AVIF" and isinstance(path, MemoryFile):
            image.info["head"] = path.data[:AVIF_HEAD]
        on_error.enter_context(image)
        if image.format == "TIFF":
            # Given a name, Pillow maps the file into memory, and garbles one that is turned.
            image.filename = ""  # type: ignore[attr-defined]
            _skip_previews(image)
        check_size(image.size, path)
        on_error.pop_all()
    return image


def _openable(path: Path | MemoryFile) -> Path | BinaryIO:
    return path.open("rb") if isinstance(path, MemoryFile) else path


def _open_with_pillow(path: Path | MemoryFile) -> Image.Image:
    # The likely format first: Pillow imports all its plugins once it meets one that is not loaded.
    formats = sorted(FORMATS, key=lambda name: not name.startswith(path.suffix[1:3].upper()))
    try:
        with suppress(Image.DecompressionBombError):
            return Image.open(_openable(path), formats=formats)
        with pillow_limit_lifted():
            return Image.open(_openable(path), formats=formats)
    except UnidentifiedImageError as error:
        raise NotAPictureError(f"{path}: not a picture that Underpaint can read") from error
    except Image.DecompressionBombError as error:
        raise UnderpaintError(f"{path}: {TOO_LARGE}") from error


def _skip_previews(image: Image.Image) -> None:
    """Go to a TIFF's first page that is not marked as a reduced copy of another."""
    while _is_preview(image) and image.tell() + 1 < getattr(image, "n_frames", 1):
        image.seek(image.tell() + 1)
    if _is_preview(image):
        image.seek(0)


def _is_preview(image: Image.Image) -> bool:
    return bool(getattr(image, "tag_v2", {}).get(ExifTags.Base.NewSubfileType, 0) & 1)


def upright_size(path: Path) -> tuple[int, int]:
    """Width and height once upright, from the header alone: a PNG's late EXIF chunk is missed."""
    with open_picture(path) as image, decoding(path):
        exif = Image.Exif()
        exif.load(image.info.get("exif", b""))
        is_turned = exif.get(ExifTags.Base.Orientation, 1) > 4
        return (image.height, image.width) if is_turned else image.size


def to_pixels(image: Image.Image, name: object) -> Pixels:
    """An open picture's current frame, as `read_picture` gives it. `image` is not changed."""
    load(image, name)
    profile = profile_of(image, _code_points(image))
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        image = _to_eight_bits(image)
    alpha = None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("1", "L", "LA", "La") else "RGBA")
        alpha = image.getchannel("A")
    if image.mode not in ("L", "RGB", "CMYK", "LAB"):
        image = image.convert("L" if image.mode in ("1", "LA") else "RGB")
    image = to_srgb(image, profile, name)
    if alpha is not None and alpha.getextrema() != (255, 255):
        image.putalpha(alpha)
        image.paste((0, 0, 0, 0), mask=alpha.point([255] + [0] * 255))
    return to_array(image)


def _code_points(image: Image.Image) -> tuple[int, int] | None:
    """The primaries and transfer that a HEIC or AVIF file names in place of a profile."""
    if nclx := image.info.get("nclx_profile"):
        return nclx["color_primaries"], nclx["transfer_characteristics"]
    head = image.info.get("head", b"")
    if image.format == "AVIF" and (path := getattr(image, "filename", None)):
        with Path(os.fsdecode(path)).open("rb") as file:  # Pillow does not pass this box on
            head = file.read(AVIF_HEAD)
    _, _, box = head.partition(b"colrnclx")
    return struct.unpack_from(">HH", box) if box else None


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Scale 16-bit, 32-bit or float grey to 8 bits. Pillow's conversion would clip it to white."""
    values = np.asarray(image)
    if image.mode.startswith("I;16"):
        bits = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (16,))[0]
        white = 2**bits - 1
    else:  # 32 bits state no range, so take the least of the usual ones that holds it
        white = next((top for top in (1, 255, 65535) if values.max() <= 2 * top), 2**31 - 1)
    grey = Image.fromarray((values * np.float32(255 / white)).round().clip(0, 255).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]).convert("L"))
    return grey


def _from_array(array: Any) -> Pixels:
    is_float = array.dtype.kind == "f"
    is_usual = is_float or array.dtype == np.uint8
    if not is_usual or array.shape[2:] not in ((), (1,), (3,), (4,)) or array.ndim < 2:
        raise UnderpaintError(
            f"an array must be uint8, or floats from 0 to 1, and (H, W), (H, W, 3) or (H, W, 4), "
            f"not {array.dtype} {array.shape}"
        )
    check_size((array.shape[1], array.shape[0]), "the array")
    if is_float:
        array = to_eight_bits(from_floats(array))
    if array.shape[2:] == (3,):
        return array
    plain = array[..., 0] if array.shape[2:] == (1,) else array
    return to_pixels(Image.fromarray(plain), "the array")
