"""Finding damage inside a JPEG's compressed data.

libjpeg decodes past such damage with only a warning, which Pillow discards. FFmpeg's decoder can
be strict, but is slow to import, so the commonest kind of JPEG is judged by how its data ends.
"""

import re
from contextlib import suppress

from PIL import Image
lazy import av

MARKER = re.compile(rb"\xff[^\x00\xff]")
START_OF_SCAN, END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"
SLACK = 16  # bytes that an encoder may leave unused at the end
FILLER = bytes(range(1, 255))  # stands for more data: anything without a marker
UNWRITTEN = 1  # a grey level that few pictures end in


def is_damaged(data: bytes, image: Image.Image) -> bool:
    """Whether the JPEG file `data`, which Pillow decoded as `image`, is seen to be corrupt.

    JPEG has no checksum, so a change that leaves the stream well-formed goes unseen.
    """
    start = _scan_start(data)
    end = MARKER.search(data, start)
    if not end or end[0] != END_OF_IMAGE:  # several scans, or restart markers
        is_progressive = image.info.get("progressive")
        return (is_progressive and _has_zeroed_sector(data, start)) or _ffmpeg_rejects(data)
    # Damage changes how many blocks the data holds. With too many, it is not all needed.
    scan = data[: end.start()]
    if set(_last_row(scan.rstrip(b"\0\xff")[:-SLACK], image)) != {UNWRITTEN}:
        return True
    # With too few, libjpeg makes the rest mid-grey, and would have used more data.
    corner = image.crop((image.width - 1, image.height - 1, *image.size)).tobytes()
    if not set(corner) <= {127, 128}:
        return False
    return _last_row(scan + END_OF_IMAGE, image) != _last_row(scan + FILLER, image)


def _scan_start(data: bytes) -> int:
    """The offset of the first scan's data. Segments are skipped whole, as some hold thumbnails."""
    offset = 2
    while marker := MARKER.search(data, offset):
        offset = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        if marker[0] == START_OF_SCAN:
            break
    return offset


def _last_row(data: bytes, image: Image.Image) -> bytes:
    """The last row of `data` decoded at 1/8 size; all `UNWRITTEN` if it does not get that far."""
    mode = "CMYK" if image.mode == "CMYK" else "L"
    width, height = (-(-side // 8) for side in image.size)
    small = Image.new(mode, (width, height), (UNWRITTEN,) * len(mode))
    with suppress(ValueError):  # for lack of an end marker
        small.frombytes(data, "jpeg", mode, "", 8)
    return small.crop((0, height - 1, width, height)).tobytes()


def _has_zeroed_sector(data: bytes, start: int) -> bool:
    """Whether a progressive scan of AC coefficients holds a run of zeros that no encoder writes.

    Such a run often decodes without error. In a scan of DC coefficients it is just a flat area.
    """
    for scan in data[start:].partition(END_OF_IMAGE)[0].split(START_OF_SCAN)[1:]:
        length = int.from_bytes(scan[:2])
        if any(scan[length - 3 : length - 2]) and bytes(512) in scan.rstrip(b"\0"):
            return True
    return False


def _ffmpeg_rejects(data: bytes) -> bool:
    decoder = av.CodecContext.create("mjpeg", "r")
    decoder.options = {"err_detect": "explode", "lowres": "3"}
    try:
        decoder.decode(av.Packet(data))
    except av.FFmpegError as error:  # other errors are for variants that it does not support
        return isinstance(error, av.InvalidDataError)
    return False
