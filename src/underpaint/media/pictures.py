"""Pictures as people save them, read as a colour-managed viewer shows them."""

import logging
import os
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from underpaint.errors import UnderpaintError, blame
from underpaint.media.arrays import Pixels, to_array
from underpaint.media.profiles import profile_of, to_srgb

Source = str | os.PathLike[str] | Image.Image | Pixels

MAX_PIXELS = 260_000_000
# Pillow opens more, but some of those run other programs (EPS) or are videos (MPEG).
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF", "PPM", "JPEG2000")
SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .mpo .png .apng .gif .bmp .webp .tif .tiff .avif .heic .heif .hif "
    ".ppm .pgm .jp2".split()
)
HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
DAMAGE = (SyntaxError, ValueError, EOFError, RuntimeError, struct.error, IndexError, TypeError)

log = logging.getLogger(__name__)
_limit_lock = threading.RLock()


class NotAPictureError(UnderpaintError):
    """The file is in no picture format that we read. It may yet be a video."""


def read_picture(source: Source) -> Pixels:
    """Upright sRGB, with alpha only if some is transparent. Of an animation, the first frame."""
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, Image.Image):
        name = name_of(source)
        with decoding(name):
            check_size(source.size, name)
            return to_pixels(source, name)
    if not isinstance(source, str | os.PathLike):
        raise UnderpaintError(
            f"a picture is a path, PIL image or array, not {type(source).__name__}"
        )
    with open_picture(Path(source)) as image, decoding(source):
        if image.format == "TIFF" and getattr(image, "is_animated", False):
            log.warning("%s: only its first page is read", source)
        return to_pixels(image, source)


def name_of(source: Source, otherwise: str = "the picture") -> str:
    """What messages call it."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "filename", "") or otherwise)


def open_picture(path: Path) -> Image.Image:
    """Read the header alone, and refuse what is too large."""
    with decoding(path):
        with path.open("rb") as file:
            head = file.read(64)
        is_heif = head[4:8] == b"ftyp" and head[8:12] in HEIF_BRANDS and b"avif" not in head
        try:
            image = _open_heif(path) if is_heif else Image.open(path, formats=FORMATS)
        except UnidentifiedImageError as error:
            raise NotAPictureError(f"{path}: not a picture that Underpaint can read") from error
        except Image.DecompressionBombError as error:
            raise UnderpaintError(
                f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels"
            ) from error
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        image.filename = ""  # or Pillow maps the file into memory, and garbles one that is turned
    return image


def upright_size(path: Path) -> tuple[int, int]:
    """From the header alone, so a PNG's late orientation tag is missed."""
    with open_picture(path) as image, decoding(path):
        exif = Image.Exif()
        exif.load(image.info.get("exif", b""))
        is_turned = exif.get(ExifTags.Base.Orientation, 1) > 4
        return (image.height, image.width) if is_turned else image.size


def _open_heif(path: Path) -> Image.Image:
    from pillow_heif import HeifImageFile

    image: Image.Image = HeifImageFile(path)
    check_size(image.size, path)
    return image


def check_size(size: tuple[int, int], name: object) -> None:
    if min(size) < 1:
        raise UnderpaintError(f"{name}: has no pixels")
    if size[0] * size[1] > MAX_PIXELS:
        raise UnderpaintError(f"{name}: over the limit of {MAX_PIXELS // 10**6} megapixels")


@contextmanager
def decoding(name: object) -> Iterator[None]:
    """Name the file in errors, and swap Pillow's global size limit for ours meanwhile."""
    with _limit_lock, blame(name, "damaged or cut short", *DAMAGE, Image.DecompressionBombError):
        theirs, Image.MAX_IMAGE_PIXELS = (
            Image.MAX_IMAGE_PIXELS,
            MAX_PIXELS // 2,
        )  # it refuses at twice
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        finally:
            Image.MAX_IMAGE_PIXELS = theirs


def to_pixels(image: Image.Image, name: object) -> Pixels:
    """The current frame of an open picture, which is left as it is."""
    image.load()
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
    if image.format == "AVIF" and (path := getattr(image, "filename", None)):
        with Path(os.fsdecode(path)).open("rb") as file:  # Pillow does not pass this box on
            _, _, box = file.read(65536).partition(b"colrnclx")
        return struct.unpack_from(">HH", box) if box else None
    return None


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Deep grey. Pillow's own conversion would clip it to white."""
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


def _from_array(array: Pixels) -> Pixels:
    if array.dtype != np.uint8 or array.shape[2:] not in ((), (1,), (3,), (4,)) or array.ndim < 2:
        raise UnderpaintError(
            f"an array must be uint8 and (H, W), (H, W, 3) or (H, W, 4), "
            f"not {array.dtype} {array.shape}"
        )
    check_size((array.shape[1], array.shape[0]), "the array")
    if array.shape[2:] == (3,):
        return array
    plain = array[..., 0] if array.shape[2:] == (1,) else array
    return to_pixels(Image.fromarray(plain), "the array")
