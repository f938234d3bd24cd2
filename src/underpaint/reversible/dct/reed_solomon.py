"""Interleaved Reed-Solomon coding that fills a given number of bytes exactly."""

import functools
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from reedsolo import ReedSolomonError, RSCodec

from underpaint.watermark import layout, qim

WORD = 255  # bytes in a codeword, at most
CHECK_BITS = 30  # of parity that OSD leaves unused, so that it is seldom fooled


@dataclass(frozen=True)
class Code:
    """`length` coded bytes, of which `redundancy` in every 255 are parity, rounded down."""

    length: int
    redundancy: int

    @property
    def capacity(self) -> int:
        """How many bytes of data it holds."""
        return sum(len(places) - parity for places, parity in self._words())

    def encode(self, data: bytes) -> NDArray[np.uint8]:
        """The 8 x `length` bits for `capacity` bytes of data."""
        coded, start = np.empty(self.length, np.uint8), 0
        for places, parity in self._words():
            part = data[start : (start := start + len(places) - parity)]
            coded[places] = RSCodec(parity).encode(part) if parity else list(part)
        return np.unpackbits(coded)

    def decodings(self, soft: qim.Floats) -> Iterator[bytes]:
        """Candidates for the data in these soft bits, to be checked against a digest.

        The first is uncorrected, as correction is slow and a lossless file needs none.
        """
        soft = soft[: 8 * self.length].reshape(-1, 8)
        coded, words = np.packbits(soft > 0), self._words()
        yield b"".join(coded[places[: len(places) - parity]].tobytes() for places, parity in words)
        with suppress(ReedSolomonError):
            yield b"".join(_correct(soft[places], parity) for places, parity in words)

    def _words(self) -> list[tuple[NDArray[np.intp], int]]:
        """Each codeword's places and bytes of parity. Scattering spreads out local damage."""
        count, order = math.ceil(self.length / WORD), layout.order(self.length)
        words = (order[first::count] for first in range(count))
        return [(places, len(places) * self.redundancy // WORD) for places in words]


def _correct(soft: qim.Floats, parity: int) -> bytes:
    """The data of one codeword, from its soft bits (bytes, 8). Raises `ReedSolomonError`."""
    bits = (soft > 0).ravel()
    if not parity:
        return np.packbits(bits).tobytes()
    if (errors := _likeliest_errors(bits, np.abs(soft).ravel(), parity)) is None:
        # A mark on the picture makes many errors that look certain, which only the algebra finds.
        return bytes(RSCodec(parity).decode(np.packbits(bits).tobytes())[0])
    return np.packbits(bits ^ errors)[:-parity].tobytes()


def _likeliest_errors(
    bits: NDArray[np.bool_], certainty: qim.Floats, parity: int
) -> NDArray[np.bool_] | None:
    """The bits to flip to get a codeword: any of the least certain, and up to two others.

    This is ordered statistics decoding (OSD) of order 2. JPEG only just tips a bit over, so it
    mends several times as many of JPEG's errors as the algebraic decoder. None if it finds none.
    """
    syndromes = _syndromes(len(bits) // 8, parity)
    suspects = np.argsort(certainty)[: max(8 * parity - CHECK_BITS, 0)]
    # A row is a syndrome, then which suspects were added to it. The last row is the word's own.
    rows = np.zeros((len(bits) + 1, 2 * parity), np.uint8)
    rows[:-1, :parity], rows[-1, :parity] = syndromes, np.bitwise_xor.reduce(syndromes[bits])
    for rank, suspect in enumerate(suspects):  # Gaussian elimination over GF(2)
        if not rows[-1, :parity].any():
            break
        pivot = rows[suspect].copy()
        pivot[parity + rank // 8] |= 128 >> rank % 8
        if len(ones := np.flatnonzero(np.unpackbits(pivot[:parity]))):
            rows[rows[:, ones[0] // 8] & 128 >> ones[0] % 8 > 0] ^= pivot
    if (others := _adding_up(rows[:-1, :parity], rows[-1, :parity])) is None:
        return None
    errors, total = np.zeros_like(bits), np.bitwise_xor.reduce(rows[[*others, -1]])
    errors[suspects] = np.unpackbits(total[parity:], count=len(suspects))
    errors[others] ^= True
    return errors


def _adding_up(rows: NDArray[np.uint8], target: NDArray[np.uint8]) -> list[int] | None:
    """The fewest rows whose XOR is `target`, if two or fewer will do."""
    if not target.any():
        return []
    numbers = {row.tobytes(): number for number, row in enumerate(rows)}
    if target.tobytes() in numbers:
        return [numbers[target.tobytes()]]
    wanted = enumerate(row.tobytes() for row in rows ^ target)
    return next(([number, numbers[other]] for number, other in wanted if other in numbers), None)


@functools.lru_cache(maxsize=8)
def _syndromes(length: int, parity: int) -> NDArray[np.uint8]:
    """The syndrome (8 x length, parity) of each single bit of a codeword."""
    powers = [1]  # of 2, in GF(256)
    while len(powers) < WORD:
        powers.append(powers[-1] << 1 ^ 0x11D * (powers[-1] >> 7))
    byte, bit, root = np.ogrid[length - 1 : -1 : -1, 7:-1:-1, :parity]
    return np.array(powers, np.uint8)[(bit + root * byte) % WORD].reshape(-1, parity)
