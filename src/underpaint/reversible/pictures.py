"""Reversible paintings as users meet them: made, saved, inspected and restored."""

import io
import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from underpaint.errors import UnderpaintError
from underpaint.media.alpha import join_alpha, split_alpha
from underpaint.media.arrays import Pixels, resize, size_of, to_array
from underpaint.media.atomic import atomic
from underpaint.media.pictures import Source, decoding, name_of, open_picture
from underpaint.media.saving import Picture, encode
from underpaint.media.stored import Stored, read_stored, read_unloaded
from underpaint.reversible.dct import carrier, layout, stamp
from underpaint.reversible.dct.payload import Payload
from underpaint.reversible.dct.sharpening import sharpen
from underpaint.reversible.errors import DamagedError, NothingHiddenError

LOSSLESS = (".png", ".webp", ".tif", ".tiff", ".bmp")
JPEG = (".jpg", ".jpeg")
MEAN_DEPTH = 14  # coefficients a block: more restores better from a JPEG, and shows more grain

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hidden:
    """What a reversible picture can still give back."""

    locked: bool
    fine: bool
    """Whether the fine copy is whole. If not, the small one that survives JPEG is."""
    size: tuple[int, int]
    """Of that copy; the restored photo always has the painting's size."""
    psnr: int
    """That copy against the photo at its size, in dB, as measured when it was hidden."""


def inspect(source: Source) -> Hidden | None:
    """None if nothing is hidden; `DamagedError` if something was. Needs no passphrase.

    For a trained model's carrier, an `UnderpaintError` says so.
    """
    try:
        payload = carrier.extract(read_stored(source), name_of(source))
    except NothingHiddenError:
        return None
    best = payload.fine or payload.robust
    return Hidden(payload.locked, payload.fine is not None, best.size, best.psnr)


def restore(source: Source, passphrase: str | None = None) -> Picture:
    """The photo in a picture that holds it in the DCT."""
    return Picture(reveal(source, passphrase)[0])


def reveal(source: Source, passphrase: str | None) -> tuple[Pixels, Payload]:
    stored, name = read_stored(source), name_of(source)
    payload = carrier.extract(stored, name)
    photo = payload.photo(passphrase, name)
    if payload.fine is None:
        log.warning("%s: only the small copy of its photo has survived", name)
        photo = sharpen(photo, resize(stored.rgb, size_of(photo)))
    return join_alpha(resize(photo, size_of(stored.rgb)), stored.alpha), payload


def pack(photo: Pixels, name: object) -> Payload:
    """The copies for a painting of the photo's size, with nothing from under clear pixels."""
    layout.check_size(size := size_of(photo), name)
    return Payload.of(split_alpha(photo)[0], layout.budgets(size, MEAN_DEPTH))


def hide(painting: Pixels, payload: Payload) -> Pixels:
    """The painting with the payload in it, read back to be sure."""
    rgb, alpha = painting[..., :3], painting[..., 3:]
    if alpha.size:
        rgb = np.where(alpha > 0, rgb, np.uint8(128))  # unseen, and far from clipping
    rgb = carrier.embed(rgb, payload)
    if not _holds(Stored(rgb, rgb, None), payload, fine=True):
        raise UnderpaintError(
            "this painting cannot carry the photo: too much is pure black and white"
        )
    return np.dstack([rgb, alpha]) if alpha.size else rgb


def _holds(stored: Stored, payload: Payload, fine: bool) -> bool:
    try:
        found = carrier.extract(stored, "")
    except NothingHiddenError, DamagedError:
        return False
    return found == payload if fine else found.robust == payload.robust


def check_format(path: Path) -> None:
    if path.suffix.lower() not in LOSSLESS + JPEG:
        raise UnderpaintError(
            f"{path}: this format cannot hold a hidden photo; use {' '.join(LOSSLESS + JPEG)}"
        )


class Reversible(Picture):
    """A painting that holds its photo. Saving it reads the photo back, or fails."""

    def __init__(self, carrier: Pixels, payload: Payload | None = None) -> None:
        """Without a payload, it is a trained model's, and must be kept exactly."""
        super().__init__(carrier)
        self._payload = payload

    def save(self, fp: Any, format: str | None = None, **params: Any) -> None:
        if not isinstance(fp, str | os.PathLike):
            Image.Image.save(self, buffer := io.BytesIO(), format, **params)
            self._check(Image.open(buffer), "the file")
            fp.write(buffer.getvalue())
            return
        check_format(path := Path(fp))
        if self.mode == "RGBA" and path.suffix.lower() in (*JPEG, ".bmp"):
            raise UnderpaintError(f"{path}: with transparency, a reversible picture must be .png")
        with atomic(path) as draft:
            if format or params:
                Image.Image.save(self, draft, format, **params)
            else:  # the finer a JPEG, the more is left for a second one to take
                finer = {"quality": 98} if path.suffix.lower() in JPEG else {}
                encode(to_array(self), draft, path, **finer)
            self._check(open_picture(draft), path)

    def _check(self, written: Image.Image, name: object) -> None:
        with written, decoding(name):
            stored, fine = read_unloaded(written), written.format != "JPEG"
            payload = self._payload
            if not (_holds(stored, payload, fine) if payload else stamp.is_unchanged(stored.rgb)):
                raise UnderpaintError(f"{name}: not written, as the photo would not come back")
