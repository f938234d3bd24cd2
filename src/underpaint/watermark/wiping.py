"""Wiping a hidden photo. Whatever passes a picture's own pixels on to a result calls this."""

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, to_eight_bits
from underpaint.watermark import aont, layout, qim, stamp


def wipe(pixels: Pixels) -> Pixels:
    """Destroy any hidden photo with a faint random grain, however the picture is turned.

    The pixels seed the grain, so it is repeatable, and unknown to whoever lacks them.
    Returns the same array if it is no carrier. Raises `UnderpaintError` for a trained model's.
    """
    if pixels.dtype == np.uint16:  # a carrier has 8 bits, whatever it was saved with since
        wiped = wipe(shallow := to_eight_bits(pixels))
        return pixels if wiped is shallow else wiped * np.uint16(257)
    for turns in range(4):
        for mirror in (1, -1):
            mark = layout.read_mark(np.rot90(pixels, turns)[:, ::mirror, :3])
            if stamp.is_stamp(mark):
                raise UnderpaintError(
                    "a trained model hid a photo in this picture, and it would pass into the "
                    "result; use restyle or restore with that --model"
                )
            if layout.is_mark(mark):
                wiped = pixels.copy()
                rng = np.random.default_rng(int.from_bytes(aont.digest(wiped.tobytes())))
                upright = np.rot90(wiped, turns)[:, ::mirror, :3]
                for rows in qim.strips(upright):
                    values = qim.scramble(upright[rows], rng)
                    values += rng.uniform(-1, 1, values.shape)  # the low bits
                    upright[rows] = values.round().clip(0, 255)
                return wiped
    return pixels
