"""Telling a camera's raw file from a picture.

Most raw formats are TIFF files whose first image is a small preview, which Pillow would open.
"""

import struct
from contextlib import suppress
from typing import BinaryIO

from PIL import ExifTags
lazy from PIL.TiffImagePlugin import ImageFileDirectory_v2

Tag = ExifTags.Base

TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# Where they differ from TIFF: each format's mark, by its offset in the file.
SIGNATURES = {
    0: (b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"FUJIFILMCCD-RAW"),  # Olympus, Panasonic, Fujifilm
    4: (b"ftypcrx ",),  # Canon's CR3, which FFmpeg would take for a video of its preview
}
TIFF_SIGNATURES = (b"CR\2", b"IIII", b"MMMM")  # after the header: Canon's CR2, and Phase One
SENSOR_DATA = (32803, 34892)  # photometric interpretations: colour filter array, linear raw


def is_raw(file: BinaryIO) -> bool:
    """Whether the file holds undeveloped sensor data, or a preview with the picture beneath it."""
    file.seek(0)
    head = file.read(32)
    if any(head.startswith(marks, offset) for offset, marks in SIGNATURES.items()):
        return True
    if not head.startswith(TIFF):
        return False
    if head.startswith(TIFF_SIGNATURES, 8) and head[4:8] not in (b"\x08\0\0\0", b"\0\0\0\x08"):
        return True
    with suppress(OSError, SyntaxError, TypeError, ValueError, struct.error):  # Pillow will say
        header = head[: 16 if b"+" in head[:4] else 8]
        first = _directory(file, header, ImageFileDirectory_v2(header).next)
        offsets = first.get(Tag.SubIFDs, ())
        below = [
            _directory(file, header, offset)
            for offset in (offsets if isinstance(offsets, tuple) else (offsets,))[:16]
        ]
        return Tag.DNGVersion in first or any(
            tags.get(Tag.PhotometricInterpretation) in SENSOR_DATA
            or tags.get(Tag.ImageWidth, 0) > first.get(Tag.ImageWidth, 0)
            for tags in (first, *below)
        )
    return False


def _directory(file: BinaryIO, header: bytes, offset: int) -> ImageFileDirectory_v2:
    tags = ImageFileDirectory_v2(header)
    file.seek(offset)
    tags.load(file)
    return tags
