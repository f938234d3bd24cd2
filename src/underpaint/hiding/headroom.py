"""Keeping a painting far enough from black and white that clipping does not cost its bits."""

import io
import math

import numpy as np
from PIL import Image

from underpaint.hiding import lattice
from underpaint.media.arrays import Pixels
from underpaint.media.stored import read_unloaded

LEVELS = (0, 3, 6, 10, 15, 22)
SAFE = 0.002  # wrong bits; the error correction begins to fail near 0.004
TRIAL = 4096  # blocks


def curve(headroom: int) -> Pixels:
    """A table that eases black and white inwards by so many levels, and leaves the middle alone."""
    levels = np.arange(256)
    lift = headroom * np.maximum(1 - levels / (2.5 * headroom + 1), 0) ** 2
    return (levels + lift - lift[::-1]).round().astype(np.uint8)


def needed(painting: Pixels, bits: lattice.Bits) -> int:
    """The least headroom with which a sample of the blocks gets through a JPEG of quality 75."""
    rng, blocks = np.random.default_rng(0), lattice.grid(painting)
    chosen = rng.choice(len(bits), min(len(bits), TRIAL), replace=False)
    sample, bits = blocks[np.unravel_index(chosen, blocks.shape[:2])].reshape(-1, 8, 3), bits[chosen]
    low_bits = rng.integers(2, size=sample.size, dtype=np.uint8)
    for headroom in LEVELS:
        marked = lattice.round_with(lattice.write(curve(headroom)[sample], bits), low_bits)
        Image.fromarray(marked).save(buffer := io.BytesIO(), "JPEG", quality=75)
        found = lattice.read(read_unloaded(Image.open(buffer)).luma, np.arange(len(bits)))
        if np.mean((found != bits)[bits != lattice.UNUSED]) <= SAFE:
            break
    return headroom
