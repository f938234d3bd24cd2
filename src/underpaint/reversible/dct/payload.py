"""The two copies of a photo that a carrier holds, and the way to and from them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.reversible.dct.copies import SMALL, Codec, compress, expand
from underpaint.reversible.dct.sealing import Lock
from underpaint.reversible.errors import DamagedError

ROBUST, FINE = range(2)
MAX_SIDE = 16384  # of a copy


@dataclass(frozen=True)
class Copy:
    codec: Codec
    size: tuple[int, int]
    psnr: int
    """Against the photo at that size, in dB."""
    data: bytes


@dataclass(frozen=True)
class Payload:
    robust: Copy
    fine: Copy | None
    locked: bool = False

    @classmethod
    def of(cls, photo: Pixels, budgets: tuple[int, int]) -> Payload:
        """The best copies within so many bytes each, leaving room to lock them later."""
        robust, fine = (budget - Lock.OVERHEAD for budget in budgets)
        return cls(_copy(photo, robust, SMALL), _copy(photo, fine, math.inf))

    def lock(self, passphrase: str | None) -> Payload:
        if self.locked or not passphrase:
            return self
        lock = Lock(passphrase)
        robust = replace(self.robust, data=lock.close(self.robust.data, ROBUST))
        fine = self.fine and replace(self.fine, data=lock.close(self.fine.data, FINE))
        return Payload(robust, fine, locked=True)

    def photo(self, passphrase: str | None, name: object) -> Pixels:
        """The better copy, at its own size."""
        copy, layer = (self.fine, FINE) if self.fine else (self.robust, ROBUST)
        data = Lock.open(copy.data, layer, passphrase, name) if self.locked else copy.data
        if (pixels := expand(copy.codec, data, copy.size)) is None:
            raise DamagedError(f"{name}: its hidden photo is damaged")
        return pixels


def _copy(photo: Pixels, budget: int, area: float) -> Copy:
    size = size_of(photo)
    factor = min(math.sqrt(area / (size[0] * size[1])), MAX_SIDE / max(size), 1)
    while not (found := compress(small := resize(photo, scaled(size, factor)), budget)):
        factor *= 0.7
    shown = expand(*found, size_of(small))
    assert shown is not None
    sample = slice(None, None, max(small.size // 3_000_000, 1))
    error = np.mean((shown[sample].astype(np.float32) - small[sample]) ** 2)
    return Copy(found[0], size_of(small), round(10 * math.log10(255**2 / (error + 1e-5))), found[1])
