"""What passes from a picture to its result besides pixels.

Tags are copied by name from a short list, so a position, a thumbnail, a serial number or a
maker's note cannot pass.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any
lazy import html

from PIL import ExifTags, Image

from underpaint.errors import UnderpaintError
from underpaint.media.decoding import decoding
from underpaint.media.memory import MemoryFile
from underpaint.media.pictures import Source, name_of, open_picture

Tag = ExifTags.Base

MAIN_TAGS = Tag.DateTime, Tag.Artist, Tag.Copyright, Tag.Make, Tag.Model
SHOT_TEXTS = (
    *(Tag.DateTimeOriginal, Tag.DateTimeDigitized, Tag.SubsecTimeOriginal),
    *(Tag.OffsetTime, Tag.OffsetTimeOriginal, Tag.OffsetTimeDigitized),
    *(Tag.LensMake, Tag.LensModel),
)
SHOT_NUMBERS = Tag.ExposureTime, Tag.FNumber, Tag.ISOSpeedRatings, Tag.FocalLength
# Where editors put credits instead: the key of a PNG's text, and the XMP property.
CREDITS = {Tag.Artist: ("Author", "dc:creator"), Tag.Copyright: ("Copyright", "dc:rights")}
LONGEST_TEXT = 2000  # bytes; all tags together must fit a JPEG's 64 kB
INCHES = {2: 1, 3: 1 / 2.54}  # in each of EXIF's units of resolution
SPHERE = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:GPano="http://ns.google.com/photos/1.0/panorama/"'
    ' GPano:ProjectionType="equirectangular" GPano:UsePanoramaViewer="True"'
    ' GPano:FullPanoWidthPixels="{0}" GPano:FullPanoHeightPixels="{2}"'
    ' GPano:CroppedAreaImageWidthPixels="{0}" GPano:CroppedAreaImageHeightPixels="{1}"'
    ' GPano:CroppedAreaLeftPixels="0" GPano:CroppedAreaTopPixels="{3}"/>'
    "</rdf:RDF></x:xmpmeta>"
)


@dataclass(frozen=True)
class Metadata:
    """The tags to write with a picture's result, in a form that suits any size of it."""

    dpi: tuple[float, float] | None = None
    """Dots per inch across and down, divided by the longer side in pixels."""
    panorama_top: float | None = None
    """Of a 360-degree panorama, its distance from the zenith as a share of its width."""
    main: dict[int, Any] = field(default_factory=dict)
    """EXIF tags of the first directory."""
    shot: dict[int, Any] = field(default_factory=dict)
    """EXIF tags of the camera's directory, such as the exposure."""

    def dpi_at(self, size: tuple[int, int]) -> tuple[float, float] | None:
        """The resolution at which a picture of this size has the original's print size."""
        if self.dpi is None:
            return None
        across, down = (min(max(round(x * max(size), 3), 1), 65535) for x in self.dpi)
        return across, down

    def exif(self, dpi: tuple[float, float] | None) -> dict[int, Any]:
        """Its tags, with this resolution among them."""
        exif = dict(self.main)
        if self.shot:
            exif[ExifTags.IFD.Exif] = {Tag.ExifVersion: b"0232", **self.shot}
        if dpi:
            exif.update({Tag.XResolution: dpi[0], Tag.YResolution: dpi[1], Tag.ResolutionUnit: 2})
        return exif

    def xmp(self, size: tuple[int, int]) -> bytes:
        """What viewers need to show a panorama of this size as a sphere; else nothing."""
        if self.panorama_top is None:
            return b""
        return SPHERE.format(*size, size[0] // 2, round(self.panorama_top * size[0])).encode()


NO_METADATA = Metadata()


def read_metadata(source: Source, credits: bool = False) -> Metadata:
    """A picture's print size and projection; with `credits`, its date, author and camera too.

    What cannot be read counts as absent: reading the pixels reports any damage that matters.
    """
    with suppress(UnderpaintError), decoding(name_of(source)):
        if isinstance(source, Image.Image):
            return _of_image(source, credits)
        if isinstance(source, str | os.PathLike | MemoryFile):
            with open_picture(source if isinstance(source, MemoryFile) else Path(source)) as image:
                return _of_image(image, credits)
    return NO_METADATA


def _of_image(image: Image.Image, credits: bool) -> Metadata:
    # A PNG's own `getexif` decodes the picture, to find the rare chunks that follow it.
    exif = image.getexif() if credits else Image.Image.getexif(image)
    found = image.info.get("xmp") or b""
    xmp = found.decode(errors="replace") if isinstance(found, bytes) else str(found)
    main, shot = _credits(image, exif, xmp) if credits else ({}, {})
    return Metadata(_dpi(image, exif), _panorama_top(xmp, image.size), main, shot)


def _dpi(image: Image.Image, exif: Image.Exif) -> tuple[float, float] | None:
    stated = image.info.get("dpi", ())
    # Pillow makes up 72 for a JPEG that states none.
    if not stated or (image.format in ("JPEG", "MPO") and not image.info.get("jfif_unit")):
        unit = INCHES.get(exif.get(Tag.ResolutionUnit, 2))
        values = exif.get(Tag.XResolution), exif.get(Tag.YResolution)
        stated = [float(x) / unit for x in values if unit and isinstance(x, Real)]
    if len(stated) != 2 or not all(1 < float(x) < 1e6 for x in stated):
        return None
    across, down = (float(x) / max(image.size) for x in stated)
    return (down, across) if exif.get(Tag.Orientation) in (5, 6, 7, 8) else (across, down)


def _panorama_top(xmp: str, size: tuple[int, int]) -> float | None:
    """From Google's photo sphere tags, which 360-degree cameras and phones write."""
    if _property(xmp, "GPano:ProjectionType") != "equirectangular":
        return None
    names = "FullPanoWidth", "CroppedAreaImageWidth", "CroppedAreaTop"
    texts = (_property(xmp, f"GPano:{name}Pixels") for name in names)
    whole, width, top = (int(x) if x.isdecimal() else 0 for x in texts)
    if not whole or not width:
        return 0 if abs(size[0] - 2 * size[1]) <= 2 else None
    return top / whole if width >= whole - 1 else None


def _credits(
    image: Image.Image, exif: Image.Exif, xmp: str
) -> tuple[dict[int, Any], dict[int, Any]]:
    camera = exif.get_ifd(ExifTags.IFD.Exif)
    # Pillow reads text as Latin-1, and writes only ASCII unless it is given the bytes again.
    main = {tag: x.encode("latin-1", "replace") for tag, x in _texts(exif, MAIN_TAGS).items()}
    shot = _texts(camera, SHOT_TEXTS)
    shot |= {int(x): camera[x] for x in SHOT_NUMBERS if _is_measure(camera.get(x))}
    for tag, (key, name) in CREDITS.items():
        if text := _property(xmp, name) or image.info.get(key):
            main.setdefault(int(tag), str(text).encode()[:LONGEST_TEXT])
    return main, shot


def _is_measure(value: object) -> bool:
    return isinstance(value, Real) and 0 < float(value) < 65536


def _texts(tags: Any, wanted: tuple[int, ...]) -> dict[int, Any]:
    texts = {int(tag): tags[tag].strip("\0 ") for tag in wanted if isinstance(tags.get(tag), str)}
    return {tag: text[:LONGEST_TEXT] for tag, text in texts.items() if text}


def _property(xmp: str, name: str) -> str:
    """The value of an XMP attribute or element. The items of a list are joined."""
    if attribute := re.search(rf"""{name}=(["'])(.*?)\1""", xmp):
        return html.unescape(attribute[2])
    element = xmp.partition(f"<{name}>")[2].partition(f"</{name}>")[0]
    items = (x.strip() for x in re.split(r"<[^<>]*>", element))
    return html.unescape("; ".join(dict.fromkeys(filter(None, items))))
