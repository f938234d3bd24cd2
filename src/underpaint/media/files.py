"""Opening and writing clips of any kind: videos, animations and folders of frames."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Literal

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media import animations, folders, pictures, saving
from underpaint.media.arrays import Pixels
from underpaint.media.clips import ALL, Clip, Frame, Progress, Span, spread
from underpaint.media.cutting import cut
lazy from underpaint.media.video.reading import read_video
lazy from underpaint.media.video.tracks import name_dropped, other_streams
lazy from underpaint.media.video.writing import write_video

# Formats that state the shape of their pixels. For the others, pixels are made square.
WITH_ASPECT = (".mp4", ".mov", ".mkv")
VIDEO_OUTPUTS = (*WITH_ASPECT, ".webm")
CLIP_OUTPUTS = (*VIDEO_OUTPUTS, *animations.SUFFIXES)
VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .ts .mts .m2ts .mpg .mpeg .vob .3gp "
    ".flv .wmv .ogv .mxf .dv".split()
)
LONG = 600  # frames


def kind_of(path: Path) -> Literal["still", "animation", "video", "frames"]:
    """What an input is, by its header. Whatever is no picture may be a video."""
    if path.is_dir():
        return "frames"
    try:
        with pictures.open_picture(path) as image:
            return "animation" if animations.is_animation(image, path) else "still"
    except pictures.NotAPictureError:
        return "video"


def is_clip(path: Path) -> bool:
    """Whether this is anything but a still picture."""
    return kind_of(path) != "still"


def is_one_frame(source: Path, target: Path, has_start: bool) -> bool:
    """Whether `target` names a still picture, which holds one frame of the clip `source`.

    Only a whole animation stays one in a .png; any other APNG must be named .apng.
    """
    if (suffix := target.suffix.lower()) == ".png":
        return has_start or kind_of(source) != "animation"
    return suffix in saving.FORMATS and suffix not in animations.SUFFIXES


def check_still(picture: object) -> None:
    """Raise `UnderpaintError`, with what to call instead, for the path of a video or a folder."""
    if isinstance(picture, str | os.PathLike):
        path = Path(picture)
        if (path.suffix.lower() in VIDEO_SUFFIXES or os.path.isdir(path)) and is_clip(path):
            raise UnderpaintError(f"{path}: not a picture; for a clip, call write(source, output)")


def check_frames(frames: object) -> None:
    """Raise `UnderpaintError`, with what to call instead, unless this is a series of pictures."""
    if isinstance(frames, str | os.PathLike | bytes | bytearray) or hasattr(frames, "readinto"):
        raise UnderpaintError("a stream takes frames; for a file, call write(source, output)")
    shape = frames.shape if isinstance(frames, np.ndarray) else (0,) * 4
    if not isinstance(frames, Iterable) or len(shape) < 3 or shape[2:] in ((1,), (3,), (4,)):
        raise UnderpaintError("a stream takes a series of frames; for one picture, call paint")


@contextmanager
def open_clip(path: Path, rate: Fraction, square: bool, span: Span = ALL) -> Iterator[Clip]:
    """Open a span of a video, an animation or a folder of frames, by its contents, not its name.

    `rate` is the frames a second of a folder; files have their own. With `square`, an anamorphic
    video is stretched to square pixels. Frames are decoded as `Clip.items` is read, so damage may
    raise `UnderpaintError` then as well as now.
    """
    with ExitStack() as stack:
        if path.is_dir():
            clip = folders.read_frames(path, rate, span.start)
        else:
            clip = _open_file(path, square, span, stack)
        yield clip if span == ALL else cut(clip, span)


def skim(
    path: Path, span: Span, work: Callable[[Pixels], Pixels], most: int, progress: Progress | None
) -> list[Pixels]:
    """Apply `work` to at most `most` frames from all over a clip. Of a long video, to keyframes."""
    with open_clip(path, Fraction(25), square=True, span=span) as clip:
        if clip.container and (clip.count or 0) > LONG:
            for stream in clip.container.streams.video:
                if stream.cctx is not None:
                    stream.cctx.skip_frame = "NONKEY"
            clip = replace(clip, count=None)
        return spread(clip, work, most, progress)


def _open_file(path: Path, square: bool, span: Span, stack: ExitStack) -> Clip:
    try:
        return animations.read_animation(stack.enter_context(pictures.open_picture(path)), path)
    except pictures.NotAPictureError:
        return read_video(path, square, span, stack)


def write_clip(clip: Clip, path: Path, as_frames: bool, one_frame: bool = False) -> None:
    """Write a video or an animation, by the suffix of `path`, or with `as_frames` a folder of PNGs.

    With `one_frame`, write a picture of its first frame. Nothing appears unless all of it is
    written. Tracks that `path` cannot hold are logged.
    """
    suffix = "" if as_frames else path.suffix.lower()
    frames = (item for item in clip.items if isinstance(item, Frame))
    if one_frame:
        return saving.write_picture(next(frames).pixels, path)
    if not as_frames and suffix not in CLIP_OUTPUTS:
        allowed = " ".join(s for s in CLIP_OUTPUTS if s != ".png")
        raise UnderpaintError(
            f"{path}: {clip.path} moves, so write it as {allowed}, or to a folder/"
        )
    if clip.container and suffix not in VIDEO_OUTPUTS:
        name_dropped(path, other_streams(clip.container))
    if as_frames:
        folders.write_frames(frames, path)
    elif suffix in VIDEO_OUTPUTS:
        write_video(clip, path)
    else:
        animations.write_animation(frames, clip.plays, path)
    return None
