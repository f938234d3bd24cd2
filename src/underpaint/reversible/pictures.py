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
from underpaint.media.alpha import join_alpha
from underpaint.media.arrays import Pixels, resize, size_of, to_array
from underpaint.media.atomic import atomic
from underpaint.media.pictures import Source, decoding, name_of, open_picture
from underpaint.media.saving import Picture, encode
from underpaint.media.stored import Stored, read_stored, read_unloaded
from underpaint.reversible.dct import carrier, version2
from underpaint.reversible.dct.payload import Payload
from underpaint.reversible.dct.sharpening import sharpen
from underpaint.reversible.errors import NothingHiddenError
from underpaint.reversible.visibility import FAINT, visible_only
from underpaint.watermark import layout, stamp

LOSSLESS = (".png", ".webp", ".tif", ".tiff", ".bmp")
JPEG = (".jpg", ".jpeg")
# Below this mean alpha, a crop could remove much of what is seen and yet so little of the picture
# that error correction brings it back. Such a painting is tied: it opens only if it is unchanged.
NEARLY_OPAQUE = 0.96 * 255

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
    version: int = version2.VERSION
    """Of the format. A crop of a version 1 picture can give its photo away."""


def inspect(source: Source) -> Hidden | None:
    """Describe the photo in a picture, or return None if it holds none. Needs no passphrase.

    Raises `DamagedError` if it once held one, and `UnderpaintError` if a trained model hid it.
    """
    try:
        payload = carrier.extract(read_stored(source), name_of(source))
    except NothingHiddenError:
        return None
    best = payload.fine or payload.robust
    return Hidden(payload.locked, payload.fine is not None, best.size, best.psnr, payload.version)


def restore(source: Source, passphrase: str | None = None) -> Picture:
    """The photo in a picture that holds it in the DCT."""
    return Picture(_read(source, passphrase)[0])


def reveal(source: Source, passphrase: str | None) -> tuple[Pixels, Payload]:
    """The photo in a reversible picture, and the payload to hide in its next painting."""
    photo, payload = _read(source, passphrase)
    alpha = photo[..., 3:]
    if payload.version == 1 and np.any((alpha > 0) & (alpha < 255)):
        # Version 1 hid the full colours of nearly transparent pixels, which must not pass on.
        payload = pack(photo, name_of(source)).lock(passphrase if payload.locked else None)
    return photo, payload


def _read(source: Source, passphrase: str | None) -> tuple[Pixels, Payload]:
    stored, name = read_stored(source), name_of(source)
    payload = carrier.extract(stored, name)
    photo = payload.photo(passphrase, name)
    if payload.fine is None:
        log.warning("%s: only the small copy of its photo has survived", name)
        photo = sharpen(photo, resize(stored.rgb, size_of(photo)))
    return join_alpha(resize(photo, size_of(stored.rgb)), stored.alpha), payload


def pack(photo: Pixels, name: object) -> Payload:
    """Compress what can be seen of a photo into a payload for a painting of its size."""
    layout.check_size(size := size_of(photo), name)
    return Payload.of(visible_only(photo)[..., :3], version2.budgets(size))


def hide(painting: Pixels, payload: Payload) -> Pixels:
    """The RGB or RGBA painting with the payload in it. Raises unless it can be read back."""
    rgb, alpha = visible_only(painting)[..., :3], painting[..., 3:]
    if alpha.size:
        rgb = np.where(alpha >= FAINT, rgb, np.uint8(128))  # unseen, and far from clipping
    rgb = carrier.embed(rgb, payload, tied=bool(alpha.size and alpha.mean() < NEARLY_OPAQUE))
    if not carrier.holds(Stored(rgb, rgb, None), payload, fine=True):
        raise UnderpaintError(
            "this painting cannot carry the photo: too much is pure black and white"
        )
    return np.dstack([rgb, alpha]) if alpha.size else rgb


def check_format(path: Path) -> None:
    """Raise `UnderpaintError` unless a file with this suffix can hold a hidden photo."""
    if path.suffix.lower() not in LOSSLESS + JPEG:
        raise UnderpaintError(
            f"{path}: this format cannot hold a hidden photo; use {' '.join(LOSSLESS + JPEG)}"
        )


class Reversible(Picture):
    """A painting that holds its photo. Saving it reads the photo back, or fails."""

    def __init__(self, carrier: Pixels, payload: Payload | None = None) -> None:
        """A trained model's carrier has no payload, and must be saved without any change."""
        super().__init__(carrier)
        self._payload = payload

    def __getstate__(self) -> list[Any]:
        return [*super().__getstate__(), self._payload]

    def __setstate__(self, state: list[Any]) -> None:
        super().__setstate__(state[:-1])
        self._payload = state[-1]

    def save(self, fp: Any, format: str | None = None, **params: Any) -> None:
        if not isinstance(fp, str | os.PathLike):
            if format and not params:
                check_format(Path(f"picture.{format}"))
            super().save(buffer := io.BytesIO(), format, **params)
            self._check(Image.open(buffer), "the file")
            fp.write(buffer.getvalue())
            return
        check_format(path := Path(fp))
        if self.mode == "RGBA" and path.suffix.lower() in (*JPEG, ".bmp"):
            raise UnderpaintError(f"{path}: with transparency, a reversible picture must be .png")
        with atomic(path) as draft:
            if format or params:
                super().save(draft, format, **params)
            else:  # the finer a JPEG, the more is left for a second one to take
                finer = {"quality": 98} if path.suffix.lower() in JPEG else {}
                encode(to_array(self), draft, path, self.metadata, **finer)
            self._check(open_picture(draft), path)

    def _check(self, written: Image.Image, name: object) -> None:
        with written, decoding(name):
            stored, fine = read_unloaded(written), written.format != "JPEG"
            payload = self._payload
            if not (
                carrier.holds(stored, payload, fine) if payload else stamp.is_unchanged(stored.rgb)
            ):
                raise UnderpaintError(f"{name}: not written, as the photo would not come back")
