"""Which block holds what in the robust layer, and how much either layer can hold."""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from reedsolo import ReedSolomonError, RSCodec

from underpaint.hiding import header, lattice
from underpaint.hiding.sealing import DIGEST, stream, xor
from underpaint.media.arrays import Pixels

MARK = stream(b"underpaint mark", 32)
MARK_ERRORS = 76  # of 256 bits; chance gets this close once in 10^10 pictures
HEADER_MASK = stream(b"underpaint header", 64)
FRONT = len(MARK) + len(HEADER_MASK)  # blocks, of one byte each
PARITY = 32  # bytes in each codeword of 255
MIN_BLOCKS = 256
MAX_ROBUST = 48_000  # bytes; beyond this, a larger picture is marked more lightly instead


def block_count(size: tuple[int, int]) -> int:
    return (size[0] // 8) * (size[1] // 8)


def budgets(size: tuple[int, int]) -> tuple[int, int]:
    """The largest robust and fine copy, in bytes."""
    words, rest = divmod((block_count(size) - FRONT) * lattice.DEPTH // 8, 255)
    robust = words * (255 - PARITY) + max(rest - PARITY, 0)
    return min(robust - DIGEST, MAX_ROBUST), size[0] * size[1] * 3 // 8 - DIGEST


@functools.lru_cache(maxsize=2)
def _order(count: int) -> NDArray[np.intp]:
    """Blocks are used in a scattered order, so that local damage is spread over the codewords."""
    return np.argsort(np.frombuffer(stream(b"underpaint order", 4 * count), ">u4"), kind="stable")


def _order_of(pixels: Pixels) -> NDArray[np.intp]:
    return _order(block_count((pixels.shape[1], pixels.shape[0])))


def _bits(data: bytes) -> NDArray[np.uint8]:
    return np.unpackbits(np.frombuffer(data, np.uint8))


def _corrected(coded: bytes, parity: int) -> bytes:
    """Empty if there are too many errors."""
    try:
        return bytes(RSCodec(parity).decode(coded)[0])
    except ReedSolomonError:
        return b""


def arrange(head: bytes, body: bytes, count: int) -> lattice.Bits:
    """The bits of every block."""
    order, bits = _order(count), np.full((count, lattice.DEPTH), lattice.UNUSED, np.int8)
    coded_head = RSCodec(len(HEADER_MASK) - header.SIZE).encode(head)
    bits[order[:FRONT], :8] = _bits(MARK + xor(coded_head, HEADER_MASK)).reshape(FRONT, 8)
    coded = _bits(RSCodec(PARITY).encode(body))
    depth = math.ceil(len(coded) / (count - FRONT))
    # Repeated to fill every block alike: bare blocks among marked ones would show as squares.
    bits[order[FRONT:], :depth] = np.resize(coded, (count - FRONT, depth))
    return bits


def is_marked(pixels: Pixels) -> bool:
    if len(order := _order_of(pixels)) < MIN_BLOCKS:
        return False
    found = lattice.read(pixels, order[: len(MARK)], 8).ravel()
    return bool(np.count_nonzero(found != _bits(MARK)) <= MARK_ERRORS)


def read_head(pixels: Pixels) -> bytes:
    coded = np.packbits(lattice.read(pixels, _order_of(pixels)[len(MARK) : FRONT], 8)).tobytes()
    return _corrected(xor(coded, HEADER_MASK), len(HEADER_MASK) - header.SIZE)


def read_body(pixels: Pixels, length: int) -> bytes:
    numbers = _order_of(pixels)[FRONT:]
    count = 8 * (length + PARITY * math.ceil(length / (255 - PARITY)))
    depth = math.ceil(count / len(numbers))
    bits = lattice.read(pixels, numbers[: math.ceil(count / depth)], depth).ravel()[:count]
    return _corrected(np.packbits(bits).tobytes(), PARITY)
