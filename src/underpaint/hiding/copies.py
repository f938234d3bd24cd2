"""The best compressed copy of a photo that fits in so many bytes."""

import io
import math
from collections.abc import Callable
from enum import IntEnum

import numpy as np
from PIL import Image

from underpaint.media.arrays import Pixels

SMALL = 1_100_000  # pixels; AV1 takes too long on more
FASTER = 400_000


class Codec(IntEnum):
    AV1 = 0
    JPEG = 1


def compress(photo: Pixels, budget: int) -> tuple[Codec, bytes] | None:
    """None if even the lowest quality is too large."""
    image, area = Image.fromarray(photo), photo.shape[0] * photo.shape[1]
    bits = 8 * budget / area

    def saved(format: str, **options: object) -> bytes:
        image.save(buffer := io.BytesIO(), format, **options)
        return buffer.getvalue()

    def av1(quality: int) -> bytes:
        import av

        speed = 6 if area < FASTER else 8
        chroma = "4:4:4" if bits > 1 else "4:2:0"
        avif = saved(
            "AVIF", quality=quality, speed=speed, subsampling=chroma, advanced={"tune": "ssim"}
        )
        with av.open(io.BytesIO(avif), "r") as container:  # the box would take 300 precious bytes
            return bytes(next(container.demux()))

    def jpeg(quality: int) -> bytes:
        return saved(
            "JPEG",
            qtables=[[max(round(1.06 ** (100 - quality)), 1)] * 64] * 2,
            subsampling=0,
            optimize=True,
        )

    if area <= SMALL:
        codec, data = Codec.AV1, _search(av1, budget, round(62 + 17 * math.log(bits)), slope=0.042)
    else:
        codec, data = Codec.JPEG, _search(jpeg, budget, 70, slope=0.04)
    return (codec, data) if data else None


def _search(
    encode: Callable[[int], bytes], budget: int, quality: int, slope: float
) -> bytes | None:
    """Size grows about exponentially with quality, by `slope` a step, so few tries are needed."""
    best, fits, too_large = None, -1, 100
    while fits + 1 < too_large and not (best and len(best) > 0.95 * budget):
        quality = min(max(quality, fits + 1), too_large - 1)
        data = encode(quality)
        if len(data) <= budget:
            best, fits = data, quality
        else:
            too_large = quality
        quality += math.floor(math.log(budget / len(data)) / slope)
    return best


def expand(codec: Codec, data: bytes, size: tuple[int, int]) -> Pixels | None:
    """None unless the data is a picture of this size. Nothing much larger is ever allocated."""
    import av
    from av.video.reformatter import Interpolation

    decoder = av.CodecContext.create("libdav1d" if codec == Codec.AV1 else "mjpeg", "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.options = {"max_pixels": str((size[0] + 64) * (size[1] + 64))}
    try:
        frame = next(iter(decoder.decode(av.Packet(data)) or decoder.decode(None)), None)
        if frame is None or (frame.width, frame.height) != size:
            return None
        exact = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
        return np.ascontiguousarray(frame.to_ndarray(format="rgb24", interpolation=exact), np.uint8)
    except av.FFmpegError:
        return None
