"""Interleaved Reed-Solomon coding that fills a given number of bytes exactly."""

import functools
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from reedsolo import ReedSolomonError, RSCodec

from underpaint.reversible.dct import layout, qim

WORD = 255  # bytes in a codeword, at most
CHECK_BITS = 20  # of parity that OSD leaves unused, so that it is seldom fooled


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
    if (errors := _doubtful_errors(bits, np.abs(soft).ravel(), parity)) is None:
        # A mark on the picture makes errors that look certain, which only the algebra finds.
        return bytes(RSCodec(parity).decode(np.packbits(bits).tobytes())[0])
    bits[errors] ^= True
    return np.packbits(bits)[:-parity].tobytes()


def _doubtful_errors(
    bits: NDArray[np.bool_], certainty: qim.Floats, parity: int
) -> list[int] | None:
    """Which of the least certain bits to flip to get a codeword. None if no choice of them does.

    This is ordered statistics decoding (OSD) of order 0: Gaussian elimination over GF(2), on the
    syndromes of ever more certain bits. JPEG only just tips a bit over, so this mends several
    times as many of its errors as the algebraic decoder.
    """
    syndromes = _syndromes(len(bits) // 8, parity)
    rest, flips = int.from_bytes(np.bitwise_xor.reduce(syndromes[bits]).tobytes()), 0
    suspects = np.argsort(certainty)[: max(8 * parity - CHECK_BITS, 0)].tolist()
    basis: list[tuple[int, int]] = []  # syndromes, each with the suspects whose sum it is
    for rank, suspect in enumerate(suspects):
        if not rest:
            break
        syndrome, members = int.from_bytes(syndromes[suspect].tobytes()), 1 << rank
        for other, its_members in basis:
            if syndrome ^ other < syndrome:  # it has the other's highest bit
                syndrome, members = syndrome ^ other, members ^ its_members
        basis.append((syndrome, members))
        if rest ^ syndrome < rest:
            rest, flips = rest ^ syndrome, flips ^ members
    return None if rest else [x for rank, x in enumerate(suspects) if flips >> rank & 1]


@functools.lru_cache(maxsize=8)
def _syndromes(length: int, parity: int) -> NDArray[np.uint8]:
    """The syndrome (8 x length, parity) of each single bit of a codeword."""
    powers = [1]  # of 2, in GF(256)
    while len(powers) < WORD:
        powers.append(powers[-1] << 1 ^ 0x11D * (powers[-1] >> 7))
    byte, bit, root = np.ogrid[length - 1 : -1 : -1, 7:-1:-1, :parity]
    return np.array(powers, np.uint8)[(bit + root * byte) % WORD].reshape(-1, parity)
