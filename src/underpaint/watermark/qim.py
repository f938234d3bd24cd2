"""Quantisation index modulation (QIM): bits in the 8x8 DCT of luma, where JPEG leaves them alone.

A coefficient c with step s stands for the bit floor(c / s) mod 2, and is moved to the middle of
the nearest cell that does. Steps are 3 more than JPEG's at quality 75; the first, which holds the
header even in flat black and white, is 5 more.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels

Bits = NDArray[np.int8]  # (blocks, depth); UNUSED where a coefficient carries nothing
Floats = NDArray[np.float32]

UNUSED = -1
# Row, column and step of each coefficient, those that show least first.
COEFFICIENTS = (
    (0, 2, 10), (0, 1, 9), (1, 0, 9), (1, 1, 9), (1, 2, 10), (2, 0, 10), (2, 1, 10), (3, 0, 10),
    (0, 3, 11), (2, 2, 11), (3, 1, 12), (4, 0, 12), (1, 3, 13), (3, 2, 14), (4, 1, 14),
    (0, 4, 15), (2, 3, 15), (5, 0, 15), (1, 4, 16), (0, 0, 11), (3, 3, 18),
)  # fmt: skip
DEPTH = len(COEFFICIENTS)
STEPS = np.array([step for _, _, step in COEFFICIENTS], np.float32)
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
TOLERANCE, ROUNDS = 0.3, 16
SOFTEN = 0.3
STRIP = 500_000  # pixels


def strips(pixels: Pixels) -> Iterator[slice]:
    """Slices of rows, in whole blocks. The last one takes the rows that are left over too."""
    height, rows = len(pixels), max(STRIP // pixels.shape[1] // 8, 1) * 8
    for top in range(0, height - 7, rows):
        yield slice(top, top + rows if top + rows < height - 7 else height)


@functools.cache
def dct_basis() -> Floats:
    """JPEG's orthonormal DCT as a matrix (64 coefficients, 64 pixels), both row by row."""
    waves = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
    waves[0] /= np.sqrt(2)
    return np.kron(waves, waves).astype(np.float32)


@functools.cache
def _basis() -> Floats:
    """The rows (DEPTH, 64) of the DCT that carry bits."""
    return dct_basis()[[8 * row + column for row, column, _ in COEFFICIENTS]]


def grid(pixels: NDArray[Any]) -> NDArray[Any]:
    """A view of the whole blocks, as (rows, columns, 8, 8, channels)."""
    rows, columns = (side // 8 for side in pixels.shape[:2])
    return pixels[: rows * 8, : columns * 8].reshape(rows, 8, columns, 8, -1).swapaxes(1, 2)


def _coefficients(blocks: NDArray[np.generic]) -> Floats:
    """The coefficients (N, DEPTH) of N blocks (N, ..., channels) of RGB or of luma."""
    values = blocks.astype(np.float32, copy=False).reshape(-1, blocks.shape[-1])
    luma = values @ LUMA if values.shape[1] == 3 else values
    return luma.reshape(-1, 64) @ _basis().T


def read(blocks: Pixels) -> NDArray[np.uint8]:
    """The bits (N, DEPTH) of N blocks."""
    return (np.floor(_coefficients(blocks) / STEPS).astype(np.int16) & 1).astype(np.uint8)


def read_soft(pixels: Pixels | Floats) -> Floats:
    """The soft bits (blocks, DEPTH) of a picture of RGB or luma.

    Each is above 0 for a 1, and its size is the coefficient's distance from the other bit.
    """
    cells = np.concatenate([_coefficients(row) for row in grid(pixels)]) / STEPS
    return np.asarray((np.abs((cells + 0.5) % 2 - 1) - 0.5) * STEPS, np.float32)


def low_bits(rgb: Pixels) -> bytes:
    """The lowest bit of every value, packed into as many whole bytes as they fill."""
    return np.packbits(rgb.reshape(-1)[: rgb.size // 8 * 8] & 1).tobytes()


def pick(pixels: Pixels | Floats, numbers: NDArray[np.intp]) -> Pixels:
    """The blocks with these numbers, counted row by row."""
    blocks = grid(pixels)
    return blocks[np.unravel_index(numbers, blocks.shape[:2])]


def write(strip: Pixels, bits: Bits, adjacent: bool = True) -> Floats:
    """RGB within [0, 255], not yet rounded, whose blocks carry these bits.

    `adjacent` says that the blocks are neighbours in the picture, so their seams are softened.
    """
    result = strip.astype(np.float32)
    view = grid(result)
    blocks = view.reshape(-1, 64, 3)
    found, used = _coefficients(blocks), bits != UNUSED
    targets = (2 * np.round((found / STEPS - 0.5 - bits) / 2) + bits + 0.5) * STEPS
    change = ((targets - found) * used) @ _basis()
    blocks += (_seamless(change, used, view.shape[:2]) if adjacent else change)[..., None]
    # Clipping at black and white undoes some of it, so mend and clip those blocks in turn.
    pending = np.flatnonzero((blocks.min((1, 2)) < 0) | (blocks.max((1, 2)) > 255))
    part = blocks[pending]
    for _ in range(ROUNDS):
        blocks[pending] = part.clip(0, 255, out=part)
        miss = (targets[pending] - _coefficients(part)) * used[pending]
        wrong = np.abs(miss).max(1) > TOLERANCE
        if not wrong.any():
            break
        pending, part = pending[wrong], part[wrong] + (1.8 * miss[wrong] @ _basis())[..., None]
    view[:] = blocks.reshape(view.shape)
    return result


def round_with(values: Floats, parities: NDArray[np.uint8]) -> Pixels:
    """Round to uint8: the first values to the nearest level that has the given lowest bit."""
    marked, rest = np.split(values.reshape(-1), [len(parities)])
    rounded = ((marked - parities) / 2).round().clip(0, 127).astype(np.uint8) * 2 + parities
    return np.concatenate([rounded, rest.round().astype(np.uint8)]).reshape(values.shape)


def _seamless(change: Floats, used: NDArray[np.bool_], shape: tuple[int, ...]) -> Floats:
    """Soften the steps between blocks with unused coefficients, to leave grain and not a grid."""
    blocks = change.reshape(*shape, 8, 8)
    down, across = blocks[1:, :, 0] - blocks[:-1, :, 7], blocks[:, 1:, :, 0] - blocks[:, :-1, :, 7]
    nudge = np.zeros_like(blocks)
    nudge[:-1, :, 7] += down
    nudge[1:, :, 0] -= down
    nudge[:, :-1, :, 7] += across
    nudge[:, 1:, :, 0] -= across
    flat = nudge.reshape(-1, 64)
    change += SOFTEN * (flat - ((flat @ _basis().T) * used) @ _basis())
    return change


def scramble(strip: Pixels, rng: np.random.Generator) -> Floats:
    """RGB, not yet rounded, with every coefficient moved at random over a whole period."""
    result = strip.astype(np.float32)
    view = grid(result)
    moves = rng.uniform(-1, 1, (*view.shape[:2], DEPTH)).astype(np.float32) * STEPS
    view += (moves @ _basis()).reshape(*view.shape[:4], 1)
    return result
