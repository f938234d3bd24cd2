"""Folders: listing one, and reading and writing a clip as numbered pictures."""

import logging
import math
import os
import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path

lazy from natsort import natsorted, ns
lazy from PIL.PngImagePlugin import PngInfo

from underpaint.errors import UnderpaintError, blame
from underpaint.media.arrays import size_of
from underpaint.media.atomic import Guard, guard_of
from underpaint.media.clips import Clip, Frame, Items
from underpaint.media.drafts import draft_folder
from underpaint.media.pictures import SUFFIXES, read_picture
from underpaint.media.saving import encode

FRAME_NAME = re.compile(r"\d{6,}\.png")
# Each frame that we write holds its own file name in this PNG chunk, so a renamed copy is not
# taken for ours. The letters' case makes the chunk private, and tells editors to drop it.
FRAME_CHUNK = b"unFR"

log = logging.getLogger(__name__)


def listing(folder: Path) -> list[Path]:
    """A folder's visible entries in natural order: 2.png comes before 10.png."""
    with blame(folder, "cannot be listed"):
        names = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    return [folder / name for name in natsorted(names, alg=ns.IGNORECASE)]


def pictures_in(folder: Path) -> list[Path]:
    """A folder's pictures in natural order. It must have some."""
    paths = [p for p in listing(folder) if p.suffix.lower() in SUFFIXES and p.is_file()]
    if not paths:
        raise UnderpaintError(f"{folder}: no pictures here")
    return paths


def read_frames(folder: Path, rate: Fraction, start: Fraction) -> Clip:
    """A folder's pictures as a clip of `rate` frames a second. They must all have one size.

    Those that end before the second `start` are not read.
    """
    paths = pictures_in(folder)

    def frames() -> Items:
        size, first = None, min(math.floor(start * rate), len(paths) - 1)
        for number, path in enumerate(paths[first:], first):
            pixels = read_picture(path)
            if (size := size or size_of(pixels)) != size_of(pixels):
                raise UnderpaintError(f"{path}: not {size[0]}x{size[1]}, like the frames before it")
            yield Frame(pixels, number / rate, 1 / rate)

    return Clip(folder, frames(), len(paths), rate, tick=1 / rate, duration=len(paths) / rate)


def frame_name(number: int) -> str:
    """The file name of a frame, counting from 1."""
    return f"{number:06d}.png"


def own_frames(folder: Path) -> list[Path]:
    """The frames that `write_frames` left in a folder. Pictures from elsewhere are not listed."""
    real = Path(os.path.realpath(folder))
    with blame(folder, "cannot be listed"):
        paths = sorted(real.iterdir()) if os.path.isdir(real) else []
    return [folder / p.name for p in paths if FRAME_NAME.fullmatch(p.name) and _is_marked(p)]


def write_frames(frames: Iterable[Frame], folder: Path) -> None:
    """Write 000001.png and on. They appear only once all are written.

    Frames left by an earlier, longer run are removed; no other file is touched. The folder's
    `Guard`, if one is enforced, has a say on each file.
    """
    guard, existed = guard_of(folder), os.path.isdir(os.path.realpath(folder))
    with draft_folder(folder if existed else folder.parent, folder) as hidden:
        (draft := hidden / "frames").mkdir()
        names = []
        for number, frame in enumerate(frames, 1):
            names.append(name := frame_name(number))
            guard.check(folder / name)
            (mark := PngInfo()).add(FRAME_CHUNK, name.encode())
            encode(frame.pixels, draft / name, folder, pnginfo=mark)
        if not existed:
            with suppress(OSError):  # another run may have made the folder meanwhile
                draft.rename(folder)
                return
        _merge(draft, names, folder, guard)


def _merge(draft: Path, names: list[str], folder: Path, guard: Guard) -> None:
    """Move the named frames from `draft` into a folder that exists."""
    stale = sorted(set(own_frames(folder)) - {folder / name for name in names})
    for path in stale:
        guard.check(path)
    with ExitStack() as undo:
        for name in names:  # of two runs that may not overwrite, the first frame decides
            guard.commit(draft / name, folder / name)
            if not guard.overwrite:
                undo.callback((folder / name).unlink)
        undo.pop_all()
    for path in stale:
        path.unlink(missing_ok=True)
    if os.path.exists(following := folder / frame_name(len(names) + 1)):
        log.warning("%s: was kept, but is not part of this clip", following)


def _is_marked(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                return FRAME_CHUNK + path.name.encode() in file.read(
                    1024
                )  # the colour profile comes first
    return False
