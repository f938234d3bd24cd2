"""The best compressed copy of a photo that fits in so many bytes."""

import io
import math
from collections.abc import Callable
from enum import IntEnum
from fractions import Fraction
from functools import partial

import numpy as np
from PIL import Image
lazy import av

from underpaint.media.arrays import Pixels, size_of

SMALL = 1_100_000  # pixels; the video codecs take too long on more
CAREFUL = 0x2000 | 0x40000 | 4  # swscale's full chroma, accurate rounding and bicubic flags


class Codec(IntEnum):
    AV1 = 0
    JPEG = 1
    H264 = 2


def _saved(photo: Pixels, format: str, **options: object) -> bytes:
    Image.fromarray(photo).save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def _av1(photo: Pixels, quality: int) -> bytes:
    """Encode as AV1, the best codec at a fraction of a bit for each pixel."""
    speed = 6 if photo.size < SMALL else 8
    avif = _saved(photo, "AVIF", quality=quality, speed=speed, advanced={"tune": "iq"})
    with av.open(io.BytesIO(avif), "r") as container:  # its boxes would take 300 precious bytes
        return bytes(next(container.demux()))


def _h264(photo: Pixels, quality: int) -> bytes:
    """Encode as H.264, nearly losslessly in smooth parts, where painting magnifies any change."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height = size_of(photo)
    encoder.pix_fmt, encoder.color_range, encoder.time_base = "yuv444p10le", 2, Fraction(1)
    tuning = "psy=0:aq-mode=1:aq-strength=1.7:mbtree=0:keyint=1:deblock=-3,-3"
    encoder.options = {"x264-params": f"crf={38 - quality / 2}:{tuning}"}
    rgb = av.VideoFrame.from_ndarray(np.ascontiguousarray(photo), "rgb24")
    frame = rgb.reformat(format=encoder.pix_fmt, dst_color_range=2, interpolation=CAREFUL)
    return b"".join(map(bytes, encoder.encode(frame) + encoder.encode(None)))


def _jpeg(photo: Pixels, quality: int) -> bytes:
    """Encode as JPEG with one step for all frequencies, as the copy is also painted from."""
    tables = [[min(max(round(1.06 ** (85 - quality)), 1), 255)] * 64] * 2
    return _saved(photo, "JPEG", qtables=tables, subsampling=0, optimize=True)


def compress(photo: Pixels, budget: int) -> tuple[Codec, bytes] | None:
    """The codec and the bytes of RGB in at most `budget` bytes. None if no quality fits."""
    area = photo.shape[0] * photo.shape[1]
    if area > SMALL:
        codec, encode, guess = Codec.JPEG, _jpeg, 60
    elif (bits := 8 * budget / area) > 2 and budget > 4000:
        codec, encode, guess = Codec.H264, _h264, 60
    else:
        codec, encode, guess = Codec.AV1, _av1, round(62 + 17 * math.log(bits))
    data = _search(partial(encode, photo), budget, guess)
    return (codec, data) if data else None


def _search(encode: Callable[[int], bytes], budget: int, quality: int) -> bytes | None:
    """Find the highest quality that fits the budget, starting from a guess.

    Size grows by about 4% for each step of quality, so few tries are needed.
    """
    best, fits, too_large = None, -1, 100
    while fits + 1 < too_large and not (best and len(best) > 0.96 * budget):
        quality = min(max(quality, fits + 1), too_large - 1)
        data = encode(quality)
        if len(data) <= budget:
            best, fits = data, quality
        else:
            too_large = quality
        quality += math.floor(math.log(budget / len(data)) / 0.04)
    return best


def expand(codec: Codec, data: bytes, size: tuple[int, int]) -> Pixels | None:
    """Decode to RGB. None unless it is a picture of this size; no larger one is allocated."""
    decoder = av.CodecContext.create(("libdav1d", "mjpeg", "h264")[codec], "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.options = {"max_pixels": str((size[0] + 64) * (size[1] + 64))}
    try:
        frame = next(iter(decoder.decode(av.Packet(data)) or decoder.decode(None)), None)
        if frame is None or (frame.width, frame.height) != size:
            return None
        pixels = frame.to_ndarray(format="rgb24", interpolation=CAREFUL)
    except av.FFmpegError:
        return None
    return np.ascontiguousarray(pixels, np.uint8)
