"""A reader of format 2, written from docs/formats.md. It shares no code with Underpaint.

It also takes a picture of which only a part is known, and does the best that can be done with it.
"""

import hashlib
import math
import struct
import zlib

import av
import numpy as np
from reedsolo import ReedSolomonError, RSCodec

TABLE = """0,2,10  0,1,9   1,0,9   1,1,9   1,2,10  2,0,10  2,1,10  3,0,10  0,3,11  2,2,11  3,1,12
4,0,12  1,3,13  3,2,14  4,1,14  0,4,15  2,3,15  5,0,15  1,4,16  0,0,11  3,3,18"""
ROWS, COLUMNS, STEPS = np.array([entry.split(",") for entry in TABLE.split()], int).T
UNKNOWN = 2


def stream(seed, length):
    return hashlib.shake_128(seed).digest(length)


def digest(data):
    return hashlib.sha256(data).digest()[:16]


def xor(a, b):
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


def order(n):
    return np.argsort(np.frombuffer(stream(b"underpaint order", 4 * n), ">u4"), kind="stable")


def unpack(package, tie=b""):
    m = package[:-16]
    return xor(m, stream(xor(package[-16:], digest(m + tie)), len(m)))


def to_bytes(bits):
    return np.packbits(bits[: len(bits) // 8 * 8] == 1).tobytes()


def codewords(bits, redundancy):
    """Each codeword's bits (L, 8), and its bytes of parity."""
    n = len(bits) // 8
    scattered, count = bits[: 8 * n].reshape(n, 8)[order(n)], math.ceil(n / 255)
    words = [scattered[i::count] for i in range(count)]
    return [(word, len(word) * redundancy // 255) for word in words]


def decode(word, parity):
    """With the unknown bytes as erasures. If that fails, the data as it stands."""
    data, erased = to_bytes(word.ravel()), np.flatnonzero((word == UNKNOWN).any(1)).tolist()
    try:
        return bytes(RSCodec(parity).decode(data, erase_pos=erased)[0])
    except ReedSolomonError:
        return data[: len(data) - parity]


class Reader:
    def __init__(self, pixels, known=None):
        """`known` (H, W) marks the pixels that a part has. A block that has any counts as known."""
        rgb = np.asarray(pixels)[..., :3]
        known = np.ones(rgb.shape[:2], bool) if known is None else known
        self.low_bits = np.where(known[..., None], rgb & 1, UNKNOWN).ravel()
        self.rows, self.columns = rows, columns = len(rgb) // 8, rgb.shape[1] // 8

        def blocks(plane):
            whole = plane[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8)
            return whole.swapaxes(1, 2).reshape(-1, 8, 8)

        dct = np.cos(np.pi * np.outer(range(8), np.arange(1, 16, 2)) / 16) / 2
        dct[0] = 8**-0.5
        coefficients = (dct @ blocks(rgb @ [0.299, 0.587, 0.114]) @ dct.T)[:, ROWS, COLUMNS]
        self.bits = np.floor(coefficients / STEPS).astype(int) % 2
        self.bits[~blocks(known).any((1, 2))] = UNKNOWN
        n = rows * columns
        self.numbers = np.argsort(order(n))[:, None] + n * np.arange(21)
        self.body_start = 976 + math.ceil(4096 / n) * n
        self.base = codewords(
            self.bits[(self.numbers >= 976) & (self.numbers < self.body_start)], 16
        )

    def slots(self, start, stop):
        return self.bits.ravel()[np.argsort(self.numbers, axis=None)[start:stop]]

    def is_carrier(self):
        mark = np.unpackbits(np.frombuffer(stream(b"underpaint mark", 32), np.uint8))
        return np.count_nonzero(self.slots(0, 256) != mark) <= 76

    def header(self):
        coded = xor(to_bytes(self.slots(256, 976)), stream(b"underpaint mask", 90))
        data = bytes(RSCodec(64).decode(coded)[0])
        assert zlib.crc32(data[:22]).to_bytes(4) == data[22:]
        return data[:22]

    def fine_data(self):
        """The fine copy with its padding, or noise."""
        return unpack(to_bytes(self.low_bits))

    def copies(self, tied):
        """The small and the fine copy as (codec, bytes) or None; None if the base does not open."""
        coded = b"".join(decode(*word) for word in self.base)
        base = unpack(coded, to_bytes(self.low_bits) if tied else b"")
        if digest(base[16:]) != base[:16]:
            return None
        c = 4
        while (cells := math.ceil(self.rows / c) * math.ceil(self.columns / c)) > 191:
            c += 1
        depths = np.array(list(base[69 : 69 + cells])).reshape(math.ceil(self.rows / c), -1)
        depths = depths.repeat(c, 0).repeat(c, 1)[: self.rows, : self.columns].reshape(-1, 1)
        body = self.bits[(self.numbers >= self.body_start) & (np.arange(21) < depths)]
        package = base[69 + cells :] + b"".join(decode(*word) for word in codewords(body, 32))
        found = []
        for i, data in enumerate([unpack(package), self.fine_data()]):
            codec, _, _, _, length = struct.unpack_from(">BHHBI", base, 49 + 10 * i)
            is_whole = length and digest(data[:length]) == base[16 + 16 * i : 32 + 16 * i]
            found.append((codec, data[:length]) if is_whole else None)
        return found

    def bits_to_guess(self):
        """For the base and the fine layer: unknown bits, less all that the parity could supply.

        This bounds every decoder, also one that solves for single bits.
        """
        lost = [np.count_nonzero(word == UNKNOWN) - 8 * parity for word, parity in self.base]
        fine = self.low_bits[: len(self.low_bits) // 8 * 8]
        return sum(max(bits, 0) for bits in lost), np.count_nonzero(fine == UNKNOWN)


def picture(codec, data):
    decoder = av.CodecContext.create(["libdav1d", "mjpeg", "h264"][codec], "r")
    (frame,) = decoder.decode(av.Packet(data)) + decoder.decode(None)
    return frame.to_ndarray(format="rgb24", interpolation="BICUBIC")
