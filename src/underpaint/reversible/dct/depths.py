"""The depth map: how many coefficients carry bits in each cell, a square of blocks.

Brushwork masks the grain that the bits cause and a smooth sky does not, so it gets more of them.
"""

import math

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, size_of
from underpaint.watermark import qim

CELLS = 191  # at most
CALM = 30  # the variance below which more smoothness makes grain no plainer


def _cell_side(size: tuple[int, int]) -> int:
    """The side of a cell, in blocks."""
    side = 4
    while math.ceil(size[0] // 8 / side) * math.ceil(size[1] // 8 / side) > CELLS:
        side += 1
    return side


def _cell_numbers(size: tuple[int, int]) -> NDArray[np.intp]:
    """The cell of each block, both counted row by row."""
    columns, rows = (np.arange(side // 8) // _cell_side(size) for side in size)
    return (rows[:, None] * (columns[-1] + 1) + columns).ravel()


def cell_count(size: tuple[int, int]) -> int:
    """How many cells, and so bytes of depth map, a picture of this width and height has."""
    return math.prod(math.ceil(side // 8 / _cell_side(size)) for side in size)


def slots(depth_map: bytes, size: tuple[int, int]) -> NDArray[np.bool_]:
    """A mask (blocks row by row, qim.DEPTH) of the coefficients below their cell's depth."""
    return np.arange(qim.DEPTH) < np.frombuffer(depth_map, np.uint8)[_cell_numbers(size), None]


def choose(painting: Pixels, bits: int, least: int) -> bytes:
    """A depth for each cell, from `least` up, that holds so many bits where they show least."""
    cells = _cell_numbers(size_of(painting))
    variance = np.concatenate([row[..., 1].var((1, 2)) for row in qim.grid(painting)])
    blocks = np.bincount(cells)
    plainness = np.bincount(cells, 1 / (variance + CALM)) / blocks
    costs = plainness[:, None] * np.maximum.accumulate(qim.STEPS) ** 2
    costs[:, :least] = 0
    cheapest = np.argsort(costs, axis=None, kind="stable") // qim.DEPTH
    taken = max(int(np.searchsorted(blocks[cheapest].cumsum(), bits)) + 1, least * len(blocks))
    return np.bincount(cheapest[:taken], minlength=len(blocks)).astype(np.uint8).tobytes()
