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
TRIAL = 64  # blocks a side


def curve(headroom: int) -> Pixels:
    """A table that eases black and white inwards by so many levels, and leaves the middle alone."""
    levels = np.arange(256)
    lift = headroom * np.maximum(1 - levels / (2.5 * headroom + 1), 0) ** 2
    return (levels + lift - lift[::-1]).round().astype(np.uint8)


def needed(painting: Pixels, depth: int) -> int:
    """The least headroom with which a sample of the blocks gets through a JPEG of quality 75."""
    blocks = lattice.grid(painting)
    step = math.ceil(math.sqrt(blocks.shape[0] * blocks.shape[1]) / TRIAL)
    # As one column of blocks, within JPEG's greatest height.
    sample = blocks[::step, ::step].reshape(-1, 8, 3)[:64000].astype(np.uint8)
    rng = np.random.default_rng(0)
    bits = rng.integers(2, size=(len(sample) // 8, lattice.DEPTH), dtype=np.int8)
    bits[:, depth:] = lattice.UNUSED
    low_bits = rng.integers(2, size=sample.size, dtype=np.uint8)
    for headroom in LEVELS:
        marked = lattice.round_with(lattice.write(curve(headroom)[sample], bits), low_bits)
        Image.fromarray(marked).save(buffer := io.BytesIO(), "JPEG", quality=75)
        found = lattice.read(read_unloaded(Image.open(buffer)).luma, np.arange(len(bits)), depth)
        if np.mean(found != bits[:, :depth]) <= SAFE:
            break
    return headroom
