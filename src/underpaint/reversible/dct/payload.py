"""The payload: the two compressed copies of a photo that a carrier holds."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.reversible.dct.compression import SMALL, Codec, compress, expand
from underpaint.reversible.dct.locking import Lock
from underpaint.reversible.errors import DamagedError

ROBUST, FINE = range(2)
MAX_SIDE = 16384  # of a copy


@dataclass(frozen=True)
class Copy:
    """A compressed photo."""

    codec: Codec
    size: tuple[int, int]
    psnr: int
    """Against the photo at that size, in dB."""
    data: bytes


@dataclass(frozen=True)
class Payload:
    """A small copy for the layer that survives JPEG, and a fine one for the low bits."""

    robust: Copy
    fine: Copy | None
    locked: bool = False
    version: int = field(default=2, compare=False)
    """Of the format that it was read from."""

    @classmethod
    def of(cls, photo: Pixels, budgets: tuple[int, int]) -> Payload:
        """The best copies within so many bytes each, leaving room to lock them later."""
        robust, fine = (budget - Lock.OVERHEAD for budget in budgets)
        return cls(_copy(photo, robust, SMALL), _copy(photo, fine, math.inf))

    def lock(self, passphrase: str | None) -> Payload:
        """Encrypt both copies, unless they already are or there is no passphrase."""
        if self.locked or not passphrase:
            return self
        lock = Lock(passphrase)
        robust = replace(self.robust, data=lock.encrypt(self.robust.data, ROBUST))
        fine = self.fine and replace(self.fine, data=lock.encrypt(self.fine.data, FINE))
        return Payload(robust, fine, locked=True)

    def photo(self, passphrase: str | None, name: object) -> Pixels:
        """Decode the better copy, at its own size. Raises `PassphraseError` or `DamagedError`."""
        copy, layer = (self.fine, FINE) if self.fine else (self.robust, ROBUST)
        data = Lock.decrypt(copy.data, layer, passphrase, name) if self.locked else copy.data
        if (pixels := expand(copy.codec, data, copy.size)) is None:
            raise DamagedError(f"{name}: its hidden photo is damaged")
        return pixels


def _copy(photo: Pixels, budget: int, area: float) -> Copy:
    """Compress to `budget` bytes, shrinking the photo to `area` pixels, or further if need be."""
    size = size_of(photo)
    factor = min(math.sqrt(area / (size[0] * size[1])), MAX_SIDE / max(size), 1)
    while not (found := compress(small := resize(photo, scaled(size, factor)), budget)):
        factor *= 0.7
    shown = expand(*found, size_of(small))
    assert shown is not None
    sample = slice(None, None, max(small.size // 3_000_000, 1))
    error = np.mean((shown[sample].astype(np.float32) - small[sample]) ** 2)
    return Copy(found[0], size_of(small), round(10 * math.log10(255**2 / (error + 1e-5))), found[1])
