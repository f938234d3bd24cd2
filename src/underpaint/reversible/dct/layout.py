"""Which coefficient holds what in the robust layer, and how much either layer can hold.

The front (a mark, the header and the depth map) lies in the cheapest coefficients of all blocks.
The body lies in the rest, as deep in each cell of the picture as the map says.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from reedsolo import ReedSolomonError, RSCodec

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, size_of
from underpaint.reversible.dct import depths, header, lattice
from underpaint.reversible.dct.sealing import DIGEST, stream, unwrap, xor

MARK = np.unpackbits(np.frombuffer(stream(b"underpaint mark", 32), np.uint8))
MARK_ERRORS = 76  # of 256 bits; chance gets this close less than once in 10^10 pictures
PARITY, FRONT_PARITY = 32, 64  # bytes in each codeword of up to 255
MIN_BLOCKS = 256
MAX_ROBUST = 48_000  # bytes; beyond this, a larger picture is marked more lightly instead


def block_count(size: tuple[int, int]) -> int:
    return (size[0] // 8) * (size[1] // 8)


def check_size(size: tuple[int, int], name: object) -> None:
    if block_count(size) < MIN_BLOCKS:
        raise UnderpaintError(
            f"{name}: {size[0]}x{size[1]} is too small to carry a photo; 128x128 is about the least"
        )


def _coded_bits(length: int, parity: int = FRONT_PARITY) -> int:
    return 8 * (length + parity * math.ceil(length / (255 - parity)))


def _front_bits(size: tuple[int, int]) -> int:
    return len(MARK) + _coded_bits(header.SIZE) + _coded_bits(depths.cell_count(size))


def budgets(size: tuple[int, int], depth: float = lattice.DEPTH) -> tuple[int, int]:
    """The largest robust copy at this mean depth, and the largest fine one, in bytes."""
    words, rest = divmod(int(block_count(size) * depth - _front_bits(size)) // 8, 255)
    robust = words * (255 - PARITY) + max(rest - PARITY, 0)
    return min(robust - DIGEST, MAX_ROBUST), size[0] * size[1] * 3 // 8 - DIGEST


@functools.lru_cache(maxsize=2)
def _order(count: int) -> NDArray[np.intp]:
    """Blocks are used in a scattered order, so that local damage is spread over the codewords."""
    return np.argsort(np.frombuffer(stream(b"underpaint order", 4 * count), ">u4"), kind="stable")


def _body_slots(size: tuple[int, int], depth_map: bytes) -> NDArray[np.bool_]:
    """(blocks in their scattered order, coefficients)."""
    order = _order(block_count(size))
    slots = np.arange(lattice.DEPTH)[:, None] < depths.of_blocks(depth_map, size)[order]
    slots.reshape(-1)[: _front_bits(size)] = False
    return slots.T


def _masked(coded: bytes) -> bytes:
    return xor(coded, stream(b"underpaint mask", len(coded)))


def _encode(data: bytes, parity: int = FRONT_PARITY) -> NDArray[np.uint8]:
    return np.unpackbits(np.frombuffer(_masked(RSCodec(parity).encode(data)), np.uint8))


def _decode(bits: NDArray[np.uint8], parity: int = FRONT_PARITY, correct: bool = True) -> bytes:
    """Empty if there are too many errors."""
    coded = _masked(np.packbits(bits).tobytes())
    if not correct:
        return b"".join(coded[i : i + 255][:-parity] for i in range(0, len(coded), 255))
    try:
        return bytes(RSCodec(parity).decode(coded)[0])
    except ReedSolomonError:
        return b""


def arrange(head: bytes, body: bytes, painting: Pixels) -> lattice.Bits:
    """The bits of every block of the painting."""
    size, coded = size_of(painting), _encode(body, PARITY)
    count, front_bits = block_count(size), _front_bits(size)
    depth_map = depths.choose(painting, front_bits + len(coded), math.ceil(front_bits / count))
    scattered = np.full((lattice.DEPTH, count), lattice.UNUSED, np.int8)
    front = MARK, _encode(head), _encode(depth_map)
    scattered.reshape(-1)[:front_bits] = np.concatenate(front)
    slots = _body_slots(size, depth_map)
    scattered.T[slots] = np.resize(coded, np.count_nonzero(slots))
    bits = np.empty((count, lattice.DEPTH), np.int8)
    bits[_order(count)] = scattered.T
    return bits


def _read_front(pixels: Pixels, start: int, length: int) -> NDArray[np.uint8]:
    blocks = _order(block_count(size_of(pixels)))[: start + length]
    return lattice.read(lattice.pick(pixels, blocks)).T.reshape(-1)[start : start + length]


def read_mark(pixels: Pixels) -> NDArray[np.uint8] | None:
    """The bits in a mark's place, or None if the picture is too small for one."""
    if block_count(size_of(pixels)) < MIN_BLOCKS:
        return None
    return _read_front(pixels, 0, len(MARK))


def write_mark(rgb: Pixels, mark: NDArray[np.uint8]) -> None:
    """These bits alone, in a mark's place."""
    blocks = lattice.grid(rgb)
    places = np.unravel_index(_order(block_count(size_of(rgb)))[: len(mark)], blocks.shape[:2])
    bits = np.full((len(mark), lattice.DEPTH), lattice.UNUSED, np.int8)
    bits[:, 0] = mark
    column = lattice.write(blocks[places].reshape(-1, 8, 3), bits, adjacent=False)
    blocks[places] = column.round().reshape(-1, 8, 8, 3)


def is_mark(found: NDArray[np.uint8] | None) -> bool:
    return found is not None and int(np.count_nonzero(found != MARK)) <= MARK_ERRORS


def read_head(pixels: Pixels) -> bytes:
    return _decode(_read_front(pixels, len(MARK), _coded_bits(header.SIZE)))


def read_body(pixels: Pixels, length: int) -> bytes | None:
    """The copy of this length, unwrapped. None if it, or the map that leads to it, is damaged."""
    size = size_of(pixels)
    map_bits = _coded_bits(depths.cell_count(size))
    if not (depth_map := _decode(_read_front(pixels, _front_bits(size) - map_bits, map_bits))):
        return None
    found = np.concatenate([lattice.read(row) for row in lattice.grid(pixels)])
    bits = found[_order(len(found))][_body_slots(size, depth_map)][
        : _coded_bits(length + DIGEST, PARITY)
    ]
    # Correction is slow, and a lossless file needs none.
    return unwrap(_decode(bits, PARITY, correct=False)) or unwrap(_decode(bits, PARITY))
