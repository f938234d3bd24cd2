"""Opening and writing clips of any kind: videos, animations and folders of frames."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path

from underpaint.errors import UnderpaintError
from underpaint.media import animations, folders, pictures
from underpaint.media.clips import Clip, Frame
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


def is_clip(path: Path) -> bool:
    """Whether this is anything but a still picture, by its header."""
    if path.is_dir():
        return True
    try:
        with pictures.open_picture(path) as image:
            return animations.is_animation(image, path)
    except pictures.NotAPictureError:
        return True


@contextmanager
def open_clip(path: Path, rate: Fraction, square: bool) -> Iterator[Clip]:
    """Open a video, an animation or a folder of frames, by its contents and not by its name.

    `rate` is the frames a second of a folder; files have their own. With `square`, an anamorphic
    video is stretched to square pixels. Frames are decoded as `Clip.items` is read, so damage may
    raise `UnderpaintError` then as well as now.
    """
    with ExitStack() as stack:
        yield folders.read_frames(path, rate) if path.is_dir() else _open_file(path, square, stack)


def _open_file(path: Path, square: bool, stack: ExitStack) -> Clip:
    try:
        return animations.read_animation(stack.enter_context(pictures.open_picture(path)), path)
    except pictures.NotAPictureError:
        return read_video(path, square, stack)


def write_clip(clip: Clip, path: Path, as_frames: bool) -> None:
    """Write a video or an animation, by the suffix of `path`, or with `as_frames` a folder of PNGs.

    Nothing appears unless all of it is written. Tracks that `path` cannot hold are logged.
    """
    suffix = "" if as_frames else path.suffix.lower()
    # Someone who names a .png for a video expects a still, so an APNG must be named .apng.
    is_animation = not clip.container and not clip.path.is_dir()
    allowed = [s for s in CLIP_OUTPUTS if is_animation or s != ".png"]
    if not as_frames and suffix not in allowed:
        raise UnderpaintError(
            f"{path}: {clip.path} moves, so write it as {' '.join(allowed)}, or to a folder/"
        )
    if clip.container and suffix not in VIDEO_OUTPUTS:
        name_dropped(path, other_streams(clip.container))
    frames = (item for item in clip.items if isinstance(item, Frame))
    if as_frames:
        folders.write_frames(frames, path)
    elif suffix in VIDEO_OUTPUTS:
        write_video(clip, path)
    else:
        animations.write_animation(frames, clip.plays, path)
