"""A small copy of any picture or clip, to choose a style on."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, size_of
from underpaint.media.clips import Span
from underpaint.media.files import clip_path, open_clip
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.options import DEFAULT_FPS, Time, seconds
from underpaint.render.renderer import preview_of


@dataclass(frozen=True)
class Preview:
    pixels: Pixels
    """The picture, or a frame of a clip, at no more than 0.5 megapixels."""
    size: tuple[int, int]
    """The whole one's width and height."""
    moves: bool
    duration: float | None = None
    """The seconds that a clip lasts."""


def preview(path: Source, at: Time = 0) -> Preview:
    """A small copy of a picture or clip. It is quick to paint, and gets the whole one's strokes.

    Of a clip it shows the frame at the time `at`, which may be up to its `duration`.
    """
    size, clip = size_of(pixels := still_of(path, at)), clip_path(path)
    duration = _length(clip) if clip else None
    return Preview(preview_of(pixels), size, bool(clip), duration)


def still_of(source: Source, at: Time = 0) -> Pixels:
    """A picture, or the frame of a clip at that time."""
    time = seconds(at, "at")
    if clip := clip_path(source):
        return frame_at(clip, time)
    if time:
        raise UnderpaintError(f"{name_of(source)}: is a still picture, and at is for clips")
    return read_picture(source)


def frame_at(path: Path, time: Fraction) -> Pixels:
    """The frame that a clip shows at this second, at its whole size."""
    with open_clip(path, DEFAULT_FPS, square=True, span=Span(time, time)) as clip:
        return next(clip.frames()).pixels


def _length(path: Path) -> float:
    """A clip's seconds. One that states none, such as an animation, is read to its end."""
    with open_clip(path, DEFAULT_FPS, square=True) as clip:
        return float(clip.duration or max(x.time + x.duration for x in clip.frames()))
