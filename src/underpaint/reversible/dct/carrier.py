"""Putting a payload into a painting's pixels, taking it out, and wiping it."""

from collections.abc import Iterator

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, size_of, to_eight_bits
from underpaint.media.stored import Stored
from underpaint.reversible.dct import headroom, lattice, layout, stamp
from underpaint.reversible.dct.header import Header
from underpaint.reversible.dct.payload import Payload
from underpaint.reversible.dct.sealing import DIGEST, unwrap, wrap
from underpaint.reversible.errors import DamagedError, NothingHiddenError

STRIP = 500_000  # pixels


def _strips(pixels: Pixels) -> Iterator[slice]:
    """Rows, in whole blocks; the last strip takes the rows that are left over too."""
    height, rows = len(pixels), max(STRIP // pixels.shape[1] // 8, 1) * 8
    for top in range(0, height - 7, rows):
        yield slice(top, top + rows if top + rows < height - 7 else height)


def embed(painting: Pixels, payload: Payload) -> Pixels:
    """RGB that carries both layers."""
    width, carrier = painting.shape[1], np.empty(painting.shape, np.uint8)
    robust = layout.arrange(Header.of(payload).pack(), wrap(payload.robust.data), painting)
    fine = np.frombuffer(wrap(payload.fine.data) if payload.fine else b"", np.uint8)
    eased = headroom.curve(headroom.needed(painting, robust))
    for rows in _strips(painting):
        blocks = slice(rows.start // 8 * (width // 8), rows.stop // 8 * (width // 8))
        values = lattice.write(eased[painting[rows]], robust[blocks])
        bits = np.unpackbits(fine[rows.start * width * 3 // 8 :][: values.size // 8])
        carrier[rows] = lattice.round_with(values, bits)
    return carrier


def extract(stored: Stored, name: object) -> Payload:
    """The fine copy is left out if it did not survive."""
    pixels, luma = stored.rgb, stored.luma
    if stamp.is_stamp(mark := layout.read_mark(luma)):
        raise UnderpaintError(
            f"{name}: a trained model hid a photo here; anyone with that --model can restore it"
        )
    if not layout.is_mark(mark):
        raise NothingHiddenError(
            f"{name}: nothing hidden here (a photo does not survive resizing, cropping or turning)"
        )
    size = size_of(pixels)
    header = Header.parse(layout.read_head(luma), size, layout.budgets(size), name)
    robust = header and layout.read_body(luma, header.robust.length)
    if not header or not robust:
        raise DamagedError(
            f"{name}: a photo was hidden here, but it is damaged by editing or strong compression"
        )
    low_bits = pixels.reshape(-1)[: 8 * (header.fine.length + DIGEST)] & 1
    fine = unwrap(np.packbits(low_bits).tobytes())
    return Payload(
        header.robust.holding(robust), header.fine.holding(fine) if fine else None, header.locked
    )


def wipe(pixels: Pixels) -> Pixels:
    """The same array, or if it is a carrier, whichever way up, a copy that no longer is."""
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
                wiped, rng = pixels.copy(), np.random.default_rng()
                upright = np.rot90(wiped, turns)[:, ::mirror, :3]
                for rows in _strips(upright):
                    values = lattice.scramble(upright[rows], rng)
                    values += rng.uniform(-1, 1, values.shape)  # the low bits
                    upright[rows] = values.round().clip(0, 255)
                return wiped
    return pixels
