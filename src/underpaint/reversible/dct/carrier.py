"""Putting a payload into a painting's pixels, and taking it out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, size_of
from underpaint.media.blas import one_blas_thread
from underpaint.media.parallel import in_parallel
from underpaint.media.stored import Stored
from underpaint.reversible.dct import declipping, headroom, version1, version2
from underpaint.reversible.dct.payload import Payload
from underpaint.reversible.errors import DamagedError, NothingHiddenError
from underpaint.watermark import layout, qim, stamp

TRIED_BLOCKS = 20_000  # a larger picture needs only its safest coefficients for the base
READERS = {1: version1.read, 2: version2.read}


@one_blas_thread()
def embed(painting: Pixels, payload: Payload, tied: bool = False) -> Pixels:
    """The RGB painting with both layers in it. If `tied`, any change to it destroys both."""
    layers = version2.write(painting, payload, tied)
    least = headroom.LEVELS.index(headroom.needed(painting, layers[0]))
    carrier = _with_layers(painting, *layers, headroom.LEVELS[least])
    if tied or layout.block_count(size_of(painting)) > TRIED_BLOCKS:
        return carrier
    # Errors fall by chance, so new keys get one try before the painting pays with more headroom.
    for level in headroom.LEVELS[least:]:
        if _survives_jpeg(carrier, payload):
            break
        carrier = _with_layers(painting, *version2.write(painting, payload, tied), level)
    return carrier


def _survives_jpeg(carrier: Pixels, payload: Payload) -> bool:
    """Whether the small copy is read from a JPEG of quality 75, and from that JPEG's RGB."""
    jpeg = headroom.through_jpeg(carrier)
    return all(holds(x, payload, fine=False) for x in (jpeg, replace(jpeg, luma=jpeg.rgb)))


def holds(stored: Stored, payload: Payload, fine: bool) -> bool:
    """Whether the picture gives this payload back: both copies if `fine`, else the small one."""
    try:
        found = extract(stored, "")
    except NothingHiddenError, DamagedError:
        return False
    return found == payload if fine else found.robust == payload.robust


def _with_layers(painting: Pixels, robust: qim.Bits, fine_layer: bytes, room: int) -> Pixels:
    """The painting, eased by `room` levels of headroom, with these bits in it."""
    width, carrier = painting.shape[1], np.empty(painting.shape, np.uint8)
    fine, eased = np.frombuffer(fine_layer, np.uint8), headroom.curve(room)

    def write(rows: slice) -> None:
        blocks = slice(rows.start // 8 * (width // 8), rows.stop // 8 * (width // 8))
        values = qim.write(eased[painting[rows]], robust[blocks])
        bits = np.unpackbits(fine[rows.start * width * 3 // 8 :][: values.size // 8])
        carrier[rows] = qim.round_with(values, bits)

    in_parallel(write, qim.strips(painting))
    return carrier


@one_blas_thread()
def extract(stored: Stored, name: object) -> Payload:
    """The payload in a picture, without its fine copy if that did not survive.

    Raises `NothingHiddenError` or `DamagedError`, and `UnderpaintError` for a picture from a
    trained model or a newer release.
    """
    if stamp.is_stamp(mark := layout.read_mark(stored.luma)):
        raise UnderpaintError(
            f"{name}: a trained model hid a photo here; anyone with that --model can restore it"
        )
    if not layout.is_mark(mark):
        raise NothingHiddenError(
            f"{name}: nothing hidden here (a photo does not survive resizing, cropping or turning)"
        )
    for luma in _lumas(stored):
        if not (header := layout.read_header(luma)):
            continue
        if header[0] not in READERS:
            raise UnderpaintError(f"{name}: hidden by a newer Underpaint; upgrade to read it")
        if payload := READERS[header[0]](stored.rgb, luma, header):
            return payload
    raise DamagedError(
        f"{name}: a photo was hidden here, but it is damaged by editing or strong compression"
    )


def _lumas(stored: Stored) -> Iterator[Pixels | qim.Floats]:
    """What to read the robust layer from, the cheaper first."""
    yield stored.luma
    if stored.luma.shape[2] == 3:  # no JPEG now, but it may have been one
        yield declipping.luma(stored.rgb)
