"""Reversible paintings as users meet them: made, saved, inspected and restored."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from underpaint.errors import UnderpaintError
from underpaint.hiding import carrier, layout
from underpaint.hiding.errors import DamagedError, NothingHiddenError
from underpaint.hiding.payload import Payload
from underpaint.media.arrays import Pixels, resize, size_of, to_array
from underpaint.media.atomic import atomic
from underpaint.media.pictures import Source, name_of
from underpaint.media.saving import Picture, encode
from underpaint.media.stored import read_stored
from underpaint.painting.alpha import join_alpha, split_alpha

LOSSLESS = (".png", ".webp", ".tif", ".tiff", ".bmp")
JPEG = (".jpg", ".jpeg")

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
    """None if nothing is hidden; `DamagedError` if something was. Needs no passphrase."""
    try:
        payload = _payload(source)
    except NothingHiddenError:
        return None
    best = payload.fine or payload.robust
    return Hidden(payload.locked, payload.fine is not None, best.size, best.psnr)


def restore(source: Source, passphrase: str | None = None) -> Picture:
    """The photo in a reversible picture.

    Raises `NothingHiddenError`, `DamagedError` or `PassphraseError` rather than give a wrong one.
    """
    return Picture(reveal(source, passphrase)[0])


def reveal(source: Source, passphrase: str | None) -> tuple[Pixels, Payload]:
    stored, name = read_stored(source), name_of(source)
    payload = carrier.extract(stored.rgb, stored.luma, name)
    photo = resize(payload.photo(passphrase, name), size_of(stored.rgb))
    if payload.fine is None:
        log.warning("%s: only the small copy of its photo has survived", name)
    return join_alpha(photo, stored.alpha), payload


def _payload(source: Source) -> Payload:
    stored = read_stored(source)
    return carrier.extract(stored.rgb, stored.luma, name_of(source))


def pack(photo: Pixels, name: object) -> Payload:
    """The copies for a painting of the photo's size, with nothing from under clear pixels."""
    width, height = size = size_of(photo)
    if layout.block_count(size) < layout.MIN_BLOCKS:
        raise UnderpaintError(
            f"{name}: {width}x{height} is too small to carry a photo; 128x128 is about the least"
        )
    return Payload.of(split_alpha(photo)[0], layout.budgets(size))


def hide(painting: Pixels, payload: Payload) -> Pixels:
    """The painting with the payload in it, read back to be sure."""
    rgb, alpha = painting[..., :3], painting[..., 3:]
    if alpha.size:
        rgb = np.where(alpha > 0, rgb, np.uint8(128))  # unseen, and far from clipping
    rgb = carrier.embed(rgb, payload)
    if not _holds(rgb, payload, fine=True):
        raise UnderpaintError(
            "this painting cannot carry the photo: too much is pure black and white"
        )
    return np.dstack([rgb, alpha]) if alpha.size else rgb


def _holds(source: Source, payload: Payload, fine: bool) -> bool:
    try:
        found = _payload(source)
    except (NothingHiddenError, DamagedError):
        return False
    return found == payload if fine else found.robust == payload.robust


def check_format(path: Path) -> None:
    if path.suffix.lower() not in LOSSLESS + JPEG:
        raise UnderpaintError(
            f"{path}: this format cannot hold a hidden photo; use {' '.join(LOSSLESS + JPEG)}"
        )


class Reversible(Picture):
    """A painting that holds its photo. Saving it to a path reads the photo back, or fails."""

    def __init__(self, painting: Pixels, payload: Payload) -> None:
        super().__init__(hide(painting, payload))
        self._payload = payload

    def save(self, fp: Any, format: str | None = None, **params: Any) -> None:
        if not isinstance(fp, str | os.PathLike):
            return super().save(fp, format, **params)
        path = Path(fp)
        check_format(path)
        if self.mode == "RGBA" and path.suffix.lower() in (*JPEG, ".bmp"):
            raise UnderpaintError(f"{path}: with transparency, a reversible picture must be .png")
        is_jpeg = path.suffix.lower() in JPEG
        with atomic(path) as draft:
            if format or params:
                Image.Image.save(self, draft, format, **params)
            else:  # the finer the JPEG, the more is left for a second one to take
                encode(to_array(self), draft, path, **{"quality": 98} if is_jpeg else {})
            if not _holds(draft, self._payload, fine=not is_jpeg):
                raise UnderpaintError(
                    f"{path}: not written, as the photo would not come back from it"
                )
        return None
