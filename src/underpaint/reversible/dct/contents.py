"""The table of contents: what the two layers hold. Anyone can write one, so it is checked."""

import struct
from dataclasses import dataclass
from typing import Self

from underpaint.reversible.dct.compression import Codec
from underpaint.reversible.dct.payload import Copy, Payload
from underpaint.watermark.layout import MAX_ROBUST

ENTRY = struct.Struct(">BHHBI")
SIZE = 1 + 2 * ENTRY.size


@dataclass(frozen=True)
class Entry:
    """Describes one layer's copy. Its length is 0 if there is none."""

    codec: Codec = Codec.AV1
    width: int = 0
    height: int = 0
    psnr: int = 0
    length: int = 0

    @classmethod
    def of(cls, copy: Copy | None) -> Self:
        return cls(copy.codec, *copy.size, copy.psnr, len(copy.data)) if copy else cls()

    def pack(self) -> bytes:
        return ENTRY.pack(self.codec, self.width, self.height, self.psnr, self.length)

    def with_data(self, data: bytes) -> Copy:
        return Copy(self.codec, (self.width, self.height), self.psnr, data)


@dataclass(frozen=True)
class Contents:
    locked: bool
    robust: Entry
    fine: Entry

    @classmethod
    def of(cls, payload: Payload) -> Self:
        return cls(payload.locked, Entry.of(payload.robust), Entry.of(payload.fine))

    def pack(self) -> bytes:
        return bytes([self.locked]) + self.robust.pack() + self.fine.pack()

    @classmethod
    def parse(cls, data: bytes, size: tuple[int, int]) -> Self | None:
        """Read `SIZE` bytes. None unless their claims fit a carrier of this width and height."""
        entries, limits = [], (MAX_ROBUST, size[0] * size[1] * 3 // 8)
        for (codec, *numbers), limit in zip(ENTRY.iter_unpack(data[1:]), limits, strict=True):
            width, height, _, length = numbers
            fits = 0 < width <= size[0] and 0 < height <= size[1] and length <= limit
            if codec not in Codec or (length and not fits):
                return None
            entries.append(Entry(Codec(codec), *numbers))
        return cls(bool(data[0]), *entries) if data[0] <= 1 and entries[0].length else None

    def payload(self, robust: bytes, fine: bytes | None, version: int) -> Payload:
        """The payload with these copies' bytes. `fine` is None if it did not survive."""
        copy = self.fine.with_data(fine) if fine else None
        return Payload(self.robust.with_data(robust), copy, self.locked, version)
