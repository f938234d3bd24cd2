"""Colour management: finding a picture's ICC profile, and converting to sRGB.

Files that name their colour space without an ICC profile are given one, so there is one path.
"""

import functools
import io
import logging
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms
lazy import imagecodecs

type Curve = Callable[[NDArray[np.float64]], NDArray[np.float64]]
type Primaries = tuple[float, ...]  # x and y of red, green and blue; white is D65

SRGB = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
ADOBE_RGB = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
# By their numbers in ITU-T H.273: BT.2020 and Display P3.
WIDE_PRIMARIES = {
    9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    12: (0.680, 0.320, 0.265, 0.690, 0.150, 0.060),
}
LINEAR, PQ, HLG = 8, 16, 18
D50, D65 = (0.9642, 1.0, 0.8249), (0.95047, 1.0, 1.08883)
BRADFORD = ((0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296))
DAMAGED = "%s: its colour profile is damaged; read as sRGB"

log = logging.getLogger(__name__)


def profile_of(image: Image.Image, code_points: tuple[int, int] | None) -> bytes | None:
    """A picture's ICC profile, or None for sRGB. `code_points` are H.273 primaries and transfer."""
    if profile := image.info.get("icc_profile"):
        return None if profile == srgb_profile() else bytes(profile)
    if code_points:
        return profile_for(*code_points)
    gamma = image.info.get("gamma")
    if gamma and "srgb" not in image.info and abs(gamma * 2.2 - 1) > 0.05:
        return make_profile(SRGB, lambda x: x ** (1 / gamma))
    exif = image.getexif()
    has_interop = ExifTags.IFD.Interop in exif.get_ifd(ExifTags.IFD.Exif)
    if (
        has_interop
        and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03"
    ):
        return make_profile(ADOBE_RGB, lambda x: x**2.2)
    return None


@functools.cache
def srgb_profile() -> bytes:
    """The profile that results carry: LittleCMS's, with a fixed date so that files repeat."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile[:24] + struct.pack(">6H", 2000, 1, 1, 0, 0, 0) + profile[36:]


@functools.cache
def profile_for(primaries: int, transfer: int) -> bytes | None:
    """An ICC profile for H.273 code points, which tone-maps HDR. None if they show as sRGB."""
    if primaries not in WIDE_PRIMARIES and transfer not in CURVES:
        return None
    return make_profile(WIDE_PRIMARIES.get(primaries, SRGB), CURVES.get(transfer, _srgb))


def to_srgb(image: Image.Image, profile: bytes | None, name: object) -> Image.Image:
    """Convert L, RGB, CMYK or LAB to sRGB: relative colorimetric, black point compensated."""
    if profile and image.mode != "LAB":
        try:
            transform = _transform(profile)
            mode = transform.input_mode
            if mode == image.mode or (mode, image.mode) == ("RGB", "L"):
                return transform.apply(_in_mode(image, mode))
        except OSError, ImageCms.PyCMSError:
            log.warning(DAMAGED, name)
    return _in_mode(image, "RGB")


def deep_to_srgb(values: NDArray[np.uint16], profile: bytes | None, name: object) -> Any:
    """As `to_srgb`, from uint16 (H, W, 1) or (H, W, 3) to uint16 (H, W, 3)."""
    space = {b"GRAY": "gray", b"RGB ": "rgb"}.get((profile or b"")[16:20])
    if space != "gray" and values.shape[2] == 1:
        values = values.repeat(3, 2)
    if profile and space == ("rgb" if values.shape[2] == 3 else "gray"):
        try:
            return imagecodecs.cms_transform(
                values if space == "rgb" else values[..., 0],
                profile,
                imagecodecs.cms_profile("srgb"),
                colorspace=space,
                outcolorspace="rgb",
                intent=int(ImageCms.Intent.RELATIVE_COLORIMETRIC),
                flags=int(ImageCms.Flags.BLACKPOINTCOMPENSATION),
            )
        except imagecodecs.CmsError:
            log.warning(DAMAGED, name)
    return values if values.shape[2] == 3 else values.repeat(3, 2)


@functools.lru_cache(maxsize=4)
def _transform(profile: bytes) -> ImageCms.ImageCmsTransform:
    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    return ImageCms.buildTransform(
        source,
        ImageCms.createProfile("sRGB"),
        {"GRAY": "L", "CMYK": "CMYK"}.get(source.profile.xcolor_space.strip(), "RGB"),
        "RGB",
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
        ImageCms.Flags.BLACKPOINTCOMPENSATION,
    )


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)


def make_profile(primaries: Primaries, curve: Curve) -> bytes:
    """An ICC version 2 matrix profile. `curve` maps [0, 1] to linear light."""
    xy = np.reshape(primaries, (3, 2)).T
    unscaled = np.vstack([xy, 1 - xy.sum(0)])
    cones = np.array(BRADFORD)
    adapt = np.linalg.solve(cones, (cones @ D50 / (cones @ D65))[:, None] * cones)
    columns = (adapt @ (unscaled * np.linalg.solve(unscaled, D65))).T
    table = (curve(np.linspace(0, 1, 1024)).clip(0, 1) * 65535).round().astype(">u2")
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _fixed(D50)}
    for channel, column in zip((b"r", b"g", b"b"), columns, strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed(column)
        tags[channel + b"TRC"] = struct.pack(">4s4xI", b"curv", len(table)) + table.tobytes()
    index, body, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for tag, data in tags.items():
        index += struct.pack(">4sII", tag, start + len(body), len(data))
        body += data
    fields = start + len(body), 0x02100000, b"mntrRGB XYZ ", b"acsp", _fixed(D50)
    return struct.pack(">I4xI12s12x4s28x12s48x", *fields) + index + body


def _fixed(values: Any) -> bytes:
    return bytes((np.asarray(values) * 65536).round().astype(">i4").tobytes())


def _srgb(x: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.where(x < 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)


def _tone_map(nits: NDArray[np.float64]) -> NDArray[np.float64]:
    """BT.2408's white of 203 nits comes near sRGB's, and brighter light rolls off softly."""
    light, knee = nits / 203, 0.7
    over = np.maximum(light - knee, 0)
    return np.asarray(np.minimum(light, knee) + over / (1 + over / (1 - knee)))


def _pq(x: NDArray[np.float64]) -> NDArray[np.float64]:
    root = x ** (1 / 78.84375)
    linear = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return _tone_map(10000 * linear ** (1 / 0.1593017578125))


def _hlg(x: NDArray[np.float64]) -> NDArray[np.float64]:
    scene = np.where(x < 0.5, x**2 / 3, (np.exp((x - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return _tone_map(1000 * scene**1.2)


CURVES: dict[int, Curve] = {LINEAR: lambda x: x, PQ: _pq, HLG: _hlg}
