"""What all versions of the robust layer share: its slots, and the mark and header that open it.

A slot is one coefficient of one 8 x 8 block, and holds one bit. Slots are numbered through the
first coefficient of every block, in a scattered order, then through the second, and so on.
"""

import functools
import math
import zlib

import numpy as np
from numpy.typing import NDArray
lazy from reedsolo import ReedSolomonError, RSCodec

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, size_of
from underpaint.watermark import qim
from underpaint.watermark.aont import stream, xor

MARK = np.unpackbits(np.frombuffer(stream(b"underpaint mark", 32), np.uint8))
MARK_ERRORS = 76  # of 256 bits; chance gets this close less than once in 10^10 pictures
MIN_BLOCKS = 256
HEADER_FIELDS, HEADER_CRC, HEADER_PARITY = 22, 4, 64  # bytes
FRONT = len(MARK) + 8 * (HEADER_FIELDS + HEADER_CRC + HEADER_PARITY)  # slots
MAX_ROBUST = 48_000  # bytes of small copy; a larger picture is marked more lightly instead


def block_count(size: tuple[int, int]) -> int:
    """How many whole 8 x 8 blocks a picture of this width and height has."""
    return (size[0] // 8) * (size[1] // 8)


def check_size(size: tuple[int, int], name: object) -> None:
    """Raise `UnderpaintError` if a picture of this width and height is too small to carry."""
    if block_count(size) < MIN_BLOCKS:
        raise UnderpaintError(
            f"{name}: {size[0]}x{size[1]} is too small to carry a photo; 128x128 is about the least"
        )


@functools.lru_cache(maxsize=8)
def order(count: int) -> NDArray[np.intp]:
    """The format's fixed pseudorandom permutation of the numbers below `count`."""
    return np.argsort(np.frombuffer(stream(b"underpaint order", 4 * count), ">u4"), kind="stable")


def slots(count: int, start: int, stop: int = 2**62) -> NDArray[np.bool_]:
    """A mask (blocks row by row, qim.DEPTH) of the slots from `start` up to `stop`."""
    scattered = np.zeros((qim.DEPTH, count), bool)
    scattered.reshape(-1)[start:stop] = True
    mask = np.empty((count, qim.DEPTH), bool)
    mask[order(count)] = scattered.T
    return mask


def front(count: int, fields: bytes) -> qim.Bits:
    """The bits of `count` blocks that hold only the mark and a header with these fields."""
    fields = fields.ljust(HEADER_FIELDS, b"\0")
    coded = RSCodec(HEADER_PARITY).encode(fields + zlib.crc32(fields).to_bytes(HEADER_CRC))
    depths, ranks = np.divmod(np.arange(FRONT), count)
    bits = np.full((count, qim.DEPTH), qim.UNUSED, np.int8)
    header = np.unpackbits(np.frombuffer(masked(coded), np.uint8))
    bits[order(count)[ranks], depths] = np.concatenate([MARK, header])
    return bits


def masked(coded: bytes) -> bytes:
    """XORed with a fixed stream, so that runs of zeros leave no pattern. Its own inverse."""
    return xor(coded, stream(b"underpaint mask", len(coded)))


def read_slots(pixels: Pixels | qim.Floats, start: int, length: int) -> NDArray[np.uint8]:
    """The bits in `length` slots from `start` on, read from no more blocks than needed."""
    blocks = order(block_count((pixels.shape[1], len(pixels))))[: start + length]
    return qim.read(qim.pick(pixels, blocks)).T.reshape(-1)[start : start + length]


def decode(bits: NDArray[np.uint8], parity: int) -> bytes:
    """The data in masked codewords that follow one another. Empty if they have too many errors."""
    try:
        return bytes(RSCodec(parity).decode(masked(np.packbits(bits).tobytes()))[0])
    except ReedSolomonError:
        return b""


def coded_bits(length: int, parity: int) -> int:
    """How many bits `decode` needs for so many bytes of data."""
    return 8 * (length + parity * math.ceil(length / (255 - parity)))


def read_header(pixels: Pixels | qim.Floats) -> bytes | None:
    """The header's fields, of which the first is the version. None if it is damaged."""
    data = decode(read_slots(pixels, len(MARK), FRONT - len(MARK)), HEADER_PARITY)
    fields, crc = data[:HEADER_FIELDS], data[HEADER_FIELDS:]
    return fields if zlib.crc32(fields).to_bytes(HEADER_CRC) == crc else None


def read_mark(pixels: Pixels) -> NDArray[np.uint8] | None:
    """The 256 bits in the mark's place, or None if the picture is too small for a mark."""
    if block_count(size_of(pixels)) < MIN_BLOCKS:
        return None
    return read_slots(pixels, 0, len(MARK))


def write_mark(rgb: Pixels, mark: NDArray[np.uint8]) -> None:
    """Put these 256 bits in the mark's place, changing `rgb` itself."""
    blocks = qim.grid(rgb)
    places = np.unravel_index(order(block_count(size_of(rgb)))[: len(mark)], blocks.shape[:2])
    bits = np.full((len(mark), qim.DEPTH), qim.UNUSED, np.int8)
    bits[:, 0] = mark
    column = qim.write(blocks[places].reshape(-1, 8, 3), bits, adjacent=False)
    blocks[places] = column.round().reshape(-1, 8, 8, 3)


def is_mark(found: NDArray[np.uint8] | None) -> bool:
    """Whether the bits from `read_mark` are those of a carrier, allowing for errors."""
    return found is not None and int(np.count_nonzero(found != MARK)) <= MARK_ERRORS
