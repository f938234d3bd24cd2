"""The stamp on a carrier from a trained model, whose networks would make a photo out of anything.

A mark that survives JPEG names the model, and a checksum in a few low bits shows any change.
"""

import functools
import zlib

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels
from underpaint.watermark import layout
from underpaint.watermark.aont import stream

COMMON = 160  # bits of the mark that all models share
OWN = layout.MIN_BLOCKS - COMMON


@functools.cache
def _mark(key: str) -> NDArray[np.uint8]:
    data = stream(b"underpaint stamp", COMMON // 8) + stream(key.encode(), OWN // 8)
    return np.unpackbits(np.frombuffer(data, np.uint8))


def _checksum(rgb: Pixels) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    """The values whose low bits hold it, and what those bits should be."""
    places, values = np.arange(32) * (rgb.size // 32), rgb.flatten()
    values[places] &= 254
    return places, np.unpackbits(np.frombuffer(zlib.crc32(values.data).to_bytes(4), np.uint8))


def stamp(rgb: Pixels, key: str) -> Pixels:
    """A copy of the RGB picture with the stamp of the model that has this key."""
    layout.write_mark(stamped := np.array(rgb, order="C"), _mark(key))
    places, bits = _checksum(stamped)
    stamped.flat[places] = stamped.flat[places] & 254 | bits
    return stamped


def is_stamp(found: NDArray[np.uint8] | None, key: str | None = None) -> bool:
    """Whether the bits from `layout.read_mark` are the stamp of that model, or by default of any.

    Chance passes for a stamp less than once in 10^10 pictures.
    """
    if found is None:
        return False
    common, own = np.split(found != _mark(key or ""), [COMMON])
    return bool(common.mean() < 0.25 and (key is None or own.mean() < 0.25))


def is_unchanged(rgb: Pixels) -> bool:
    """Whether a stamped picture still matches its checksum."""
    places, bits = _checksum(rgb)
    return np.array_equal(rgb.flat[places] & 1, bits)
