"""Moving masks: a video, an animation or numbered frames that give each frame its own mask."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels
from underpaint.media.clips import PIPE, Clip, Frame, Span
from underpaint.media.files import clip_path, is_frames, open_clip
from underpaint.media.masks import Mask, brightness_of, is_drawn_in_colour
from underpaint.media.pictures import Source

LEAD = Fraction(1, 4)  # seconds that are read before a span, as the two clips' frames may not align

log = logging.getLogger(__name__)


def read_mask(source: Source) -> Mask | Matte:
    """A still mask, or a moving one if `source` is the path of a clip."""
    if not (path := clip_path(source)):
        return Mask(source)
    if path == PIPE:
        raise UnderpaintError("a mask must be a file, not -")
    with open_clip(path, Fraction(1), square=False):  # so that a bad file is refused now
        return Matte(path)


class Matte:
    """A mask that moves. Its file is read anew beside each clip."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def fit(self, size: tuple[int, int]) -> Pixels:
        raise UnderpaintError(f"{self.path}: this mask moves, so it is only for writing a clip")

    @contextmanager
    def beside(self, clip: Clip, square: bool) -> Iterator[MatteReader]:
        """Open it to follow this clip, which was opened with the same `square`."""
        start = max(clip.origin - clip.delay, Fraction(0))
        start = round(start * clip.rate) / clip.rate if is_frames(self.path) else start - LEAD
        with open_clip(self.path, clip.rate, square, Span(max(start, Fraction(0)))) as own:
            yield MatteReader(own, clip)


class MatteReader:
    """Gives the masks of a clip's frames, in order. Both clips count from their first frames."""

    def __init__(self, matte: Clip, clip: Clip) -> None:
        self._name, self._is_numbered = str(matte.path), is_frames(matte.path)
        self._offset = clip.origin - clip.delay - (matte.origin - matte.delay)
        self._frames = matte.frames()
        self._coming: Frame | None = next(self._frames)
        self._shown = self._coming
        self._mask: Mask | None = None
        self._is_cut_out: bool | None = None
        self._has_ended = False

    def mask_for(self, frame: Frame) -> Mask:
        """The nearest in time or, of numbered frames, which have no times, the next."""
        time, before = frame.time + self._offset, self._shown
        if self._is_numbered:
            is_over = self._coming is None
            self._advance()
        else:
            slack = min(frame.duration, before.duration) / 2
            while self._coming and self._coming.time < time + slack:
                self._advance()
            is_over = not self._coming and time + slack > self._shown.time + self._shown.duration
        if is_over and not self._has_ended:
            log.warning("%s: ends before the clip does, so its last frame was held", self._name)
            self._has_ended = True
        if self._mask is None or self._shown is not before:
            self._mask = self._read(self._shown.pixels)
        return self._mask

    def _advance(self) -> None:
        if self._coming:
            self._shown, self._coming = self._coming, next(self._frames, None)

    def _read(self, pixels: Pixels) -> Mask:
        """As a still mask, but whether alpha marks the region is decided once for all frames."""
        has_alpha = pixels.shape[2] == 4
        if has_alpha and self._is_cut_out is None:
            self._is_cut_out = not is_drawn_in_colour(brightness_of(pixels), pixels[..., 3])
        if self._is_cut_out and not has_alpha:
            pixels = np.full_like(pixels, 255)
        return Mask(pixels, self._name, self._is_cut_out, is_lossy=not self._is_numbered)
