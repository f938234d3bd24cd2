"""The header: what the layers hold. Nothing in it is trusted before it is checked."""

import struct
import zlib
from dataclasses import dataclass
from typing import Self

from underpaint.errors import UnderpaintError
from underpaint.reversible.dct.copies import Codec
from underpaint.reversible.dct.payload import Copy, Payload

VERSION = 1
ENTRY = struct.Struct(">BHHBI")
SIZE = 2 + 2 * ENTRY.size + 4


@dataclass(frozen=True)
class Entry:
    """One layer's copy; of length 0 if there is none."""

    codec: Codec = Codec.AV1
    width: int = 0
    height: int = 0
    psnr: int = 0
    length: int = 0

    @classmethod
    def of(cls, copy: Copy | None) -> Self:
        return cls(copy.codec, *copy.size, copy.psnr, len(copy.data)) if copy else cls()

    def holding(self, data: bytes) -> Copy:
        return Copy(self.codec, (self.width, self.height), self.psnr, data)

    def pack(self) -> bytes:
        return ENTRY.pack(self.codec, self.width, self.height, self.psnr, self.length)


@dataclass(frozen=True)
class Header:
    locked: bool
    robust: Entry
    fine: Entry

    @classmethod
    def of(cls, payload: Payload) -> Self:
        return cls(payload.locked, Entry.of(payload.robust), Entry.of(payload.fine))

    def pack(self) -> bytes:
        fields = bytes([VERSION, self.locked]) + self.robust.pack() + self.fine.pack()
        return fields + zlib.crc32(fields).to_bytes(4)

    @classmethod
    def parse(
        cls, data: bytes, size: tuple[int, int], budgets: tuple[int, int], name: object
    ) -> Self | None:
        """None unless it is whole, and its claims fit a carrier of this size."""
        if len(data) != SIZE or zlib.crc32(data[:-4]) != int.from_bytes(data[-4:]):
            return None
        if data[0] > VERSION:
            raise UnderpaintError(f"{name}: hidden by a newer Underpaint; upgrade to read it")
        entries = []
        for (codec, *numbers), budget in zip(ENTRY.iter_unpack(data[2:-4]), budgets, strict=True):
            width, height, _, length = numbers
            fits = 0 < width <= size[0] and 0 < height <= size[1] and length <= budget
            if codec not in tuple(Codec) or (length and not fits):
                return None
            entries.append(Entry(Codec(codec), *numbers))
        is_valid = data[0] == VERSION and data[1] <= 1 and entries[0].length
        return cls(bool(data[1]), *entries) if is_valid else None
