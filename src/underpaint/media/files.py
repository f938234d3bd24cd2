"""Opening and writing clips of any kind: videos, animations and folders of frames."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Literal

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media import animations, folders, pictures, saving, sixteen_bit
from underpaint.media.arrays import Pixels
from underpaint.media.clips import ALL, PIPE, Clip, Progress, Span, spread
from underpaint.media.cutting import cut
from underpaint.media.numbering import Numbering, is_pattern
from underpaint.media.video import formats
lazy from underpaint.media.video.reading import read_video
lazy from underpaint.media.video.tracks import name_dropped, other_streams
lazy from underpaint.media.video.writing import write_video

VIDEO_OUTPUTS = tuple(formats.FORMATS)
CLIP_OUTPUTS = (*VIDEO_OUTPUTS, *animations.SUFFIXES)
VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .ts .mts .m2ts .mpg .mpeg .vob .3gp "
    ".flv .wmv .ogv .mxf .dv".split()
)
LONG = 600  # frames


def is_frames(path: Path) -> bool:
    """Whether an input is a folder, or a pattern such as f_%04d.png."""
    return path != PIPE and (path.is_dir() or is_pattern(path))


def kind_of(path: Path) -> Literal["still", "animation", "video", "frames"]:
    """What an input is, by its header. Whatever is no picture may be a video."""
    if is_frames(path):
        return "frames"
    if path == PIPE:
        return "video"
    try:
        with pictures.open_picture(path) as image:
            return "animation" if animations.is_animation(image, path) else "still"
    except pictures.NotAPictureError:
        return "video"


def is_clip(path: Path) -> bool:
    """Whether this is anything but a still picture."""
    return kind_of(path) != "still"


def clip_path(source: object) -> Path | None:
    """The path of a clip. None for a still picture, and for anything in memory."""
    if isinstance(source, str | os.PathLike) and is_clip(path := Path(source)):
        return path
    return None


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
def open_clip(
    path: Path, rate: Fraction, square: bool, span: Span = ALL, deep: bool = False
) -> Iterator[Clip]:
    """Open a span of a video, an animation or a folder of frames, by its contents, not its name.

    `rate` is the frames a second of numbered frames; files have their own. With `square`, an
    anamorphic video is stretched to square pixels. With `deep`, frames of over 8 bits are uint16.
    They are decoded as `Clip.items` is read, so damage may raise `UnderpaintError` then too.
    """
    with ExitStack() as stack:
        if (kind := kind_of(path)) == "frames":
            clip = folders.read_frames(path, rate, span.start, deep)
        elif kind == "video":
            clip = read_video(path, square, span, deep, stack)
        else:
            clip = animations.read_animation(stack.enter_context(pictures.open_picture(path)), path)
        yield clip if span == ALL else cut(clip, span)


def skim(
    path: Path,
    rate: Fraction,
    span: Span,
    work: Callable[[Pixels], Pixels],
    most: int,
    progress: Progress | None,
) -> list[Pixels]:
    """Apply `work` to at most `most` frames from all over a clip. Of a long video, to keyframes."""
    with open_clip(path, rate, square=True, span=span) as clip:
        if clip.container and (clip.count or 0) > LONG:
            for stream in clip.container.streams.video:
                if stream.cctx is not None:
                    stream.cctx.skip_frame = "NONKEY"
            clip = replace(clip, count=None)
        return spread(clip, work, most, progress)


@dataclass(frozen=True)
class Destination:
    """Where and how a clip is written: as a video or an animation, by the suffix of `path`."""

    path: Path
    as_frames: bool = False
    """Whether `path` is instead a folder or a pattern, for numbered frames."""
    one_frame: bool = False
    """Whether `path` is instead a picture, for the first frame."""
    codec: str | None = None
    quality: int | None = None

    @property
    def video(self) -> formats.Format | None:
        return None if self.as_frames else formats.format_of(self.path)

    @property
    def keeps_aspect(self) -> bool:
        """Whether it states the shape of its pixels. For the others, pixels must be square."""
        return self.video is not None and self.video.container != "webm"

    @property
    def bits(self) -> int:
        """The greatest depth that it is written with."""
        if self.video:
            return formats.choose_codec(self.path, self.codec, is_deep=True).bits
        if not (self.as_frames or self.one_frame):
            return 8
        picture = Numbering.of(self.path).path(1) if self.as_frames else self.path
        return 16 if saving.format_for(picture)["format"] in sixteen_bit.FORMATS else 8

    def check(self) -> None:
        """Raise `UnderpaintError` for a codec or quality that does not suit it."""
        if self.video:
            formats.choose_codec(self.path, self.codec, is_deep=False)
        elif self.codec or self.quality:
            name, videos = "codec" if self.codec else "quality", " ".join(VIDEO_OUTPUTS)
            raise UnderpaintError(f"{self.path}: {name} is for video, which is one of {videos}")

    def write(self, clip: Clip) -> None:
        """No file appears unless all is written. Tracks that it cannot hold are logged."""
        frames = clip.frames()
        if self.video:
            write_video(clip, self.path, self.codec, self.quality)
        elif self.one_frame:
            saving.write_picture(next(frames).pixels, self.path)
        elif self.as_frames or self.path.suffix.lower() in animations.SUFFIXES:
            if clip.container:
                name_dropped(self.path, other_streams(clip.container))
            if self.as_frames:
                folders.write_frames(frames, self.path)
            else:
                animations.write_animation(frames, clip.plays, self.path)
        else:
            allowed = " ".join(suffix for suffix in CLIP_OUTPUTS if suffix != ".png")
            raise UnderpaintError(
                f"{self.path}: {clip.path} moves, so write it as {allowed}, or to a folder/"
            )
