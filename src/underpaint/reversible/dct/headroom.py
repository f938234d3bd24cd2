"""Keeping a painting far enough from black and white that clipping does not cost its bits."""

import io

import numpy as np
from PIL import Image

from underpaint.media.arrays import Pixels
from underpaint.media.stored import Stored, read_unloaded
from underpaint.watermark import qim

LEVELS = (0, 3, 6, 10, 15, 22)
SAFE = 0.002  # wrong bits; the error correction begins to fail near 0.004
TRIAL = 4096  # blocks


def curve(headroom: int) -> Pixels:
    """A table that eases black and white inwards by so many levels, and leaves the middle alone."""
    levels = np.arange(256)
    lift = headroom * np.maximum(1 - levels / (2.5 * headroom + 1), 0) ** 2
    return (levels + lift - lift[::-1]).round().astype(np.uint8)


def through_jpeg(rgb: Pixels) -> Stored:
    """The picture after a JPEG of quality 75 with 4:2:0, the coarsest that it should survive."""
    Image.fromarray(rgb).save(buffer := io.BytesIO(), "JPEG", quality=75)
    # Pillow's own conversion from YCbCr rounds otherwise than the decoder, so it is decoded twice.
    decoded = np.asarray(Image.open(buffer))
    return Stored(decoded, read_unloaded(Image.open(buffer)).luma, None)


def needed(painting: Pixels, bits: qim.Bits) -> int:
    """The least headroom with which a sample of the blocks gets through a JPEG of quality 75."""
    rng = np.random.default_rng(0)
    chosen = rng.choice(len(bits), min(len(bits), TRIAL), replace=False)
    sample, bits = qim.pick(painting, chosen).reshape(-1, 8, 3), bits[chosen]  # one column
    low_bits = rng.integers(2, size=sample.size, dtype=np.uint8)
    for headroom in LEVELS:
        marked = qim.round_with(qim.write(curve(headroom)[sample], bits), low_bits)
        found = qim.read(through_jpeg(marked).luma)
        if np.mean((found != bits)[bits != qim.UNUSED]) <= SAFE:
            break
    return headroom
