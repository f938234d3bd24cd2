"""Folders: listing one, and reading and writing a clip as numbered pictures."""

import logging
import math
import os
import zlib
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
lazy from natsort import natsorted, ns

from underpaint.errors import UnderpaintError, blame
from underpaint.media.arrays import Pixels, size_of
from underpaint.media.atomic import Guard, guard_of
from underpaint.media.clips import Clip, Frame, Items
from underpaint.media.drafts import draft_folder
from underpaint.media.numbering import Numbering, is_pattern
from underpaint.media.pictures import SUFFIXES, read_picture
from underpaint.media.saving import encode
from underpaint.media.sixteen_bit import read_deep

# Each frame that we write holds its own file name after this mark, so a renamed copy is not taken
# for ours. In a PNG it is a chunk, whose letters' case makes it private and tells editors to drop
# it. In a TIFF or JPEG it follows the picture's data, where no editor looks.
FRAME_MARK = b"unFR"
PNG_HEADER = 33  # bytes
TRAILED = (".tif", ".tiff", ".jpg", ".jpeg")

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


def read_frames(source: Path, rate: Fraction, start: Fraction, deep: bool) -> Clip:
    """The pictures of a folder or a pattern, all of one size, as a clip of `rate` frames a second.

    Those that end before the second `start` are not read. With `deep`, 16 bits are kept.
    """
    paths = _matching(source) if is_pattern(source) else pictures_in(source)
    first = min(math.floor(start * rate), len(paths) - 1)
    bits = 8 if read_deep(paths[first]) is None else 16
    is_deep = deep and bits > 8

    def read(path: Path) -> Pixels:
        if not is_deep:
            return read_picture(path)
        return read_picture(path) * np.uint16(257) if (x := read_deep(path)) is None else x

    def frames() -> Items:
        size = None
        for number, path in enumerate(paths[first:], first):
            pixels = read(path)
            if (size := size or size_of(pixels)) != size_of(pixels):
                raise UnderpaintError(f"{path}: not {size[0]}x{size[1]}, like the frames before it")
            yield Frame(pixels, number / rate, 1 / rate)

    count, tick = len(paths), 1 / rate
    return Clip(
        source, frames(), count, rate, tick, duration=count * tick, bits=bits, is_deep=is_deep
    )


def _matching(pattern: Path) -> list[Path]:
    """The files of a pattern, from the lowest number on. None may be missing."""
    if not (found := Numbering.of(pattern).existing()):
        raise UnderpaintError(f"{pattern}: no file has such a name")
    if gap := next((n + 1 for n in list(found)[:-1] if n + 1 not in found), None):
        raise UnderpaintError(f"{pattern}: frame {gap} is missing")
    return list(found.values())


def own_frames(names: Numbering) -> list[Path]:
    """The frames that `write_frames` left. Pictures from elsewhere are not listed."""
    return [path for path in names.existing().values() if _is_marked(path)]


def write_frames(frames: Iterable[Frame], target: Path) -> None:
    """Write frames from number 1 on, by a pattern or in a folder. They appear once all are written.

    Frames left by an earlier, longer run are removed; no other file is touched. The target's
    `Guard`, if one is enforced, has a say on each file.
    """
    names, guard = Numbering.of(target), guard_of(target)
    existed = os.path.isdir(os.path.realpath(names.folder))
    with draft_folder(names.folder if existed else names.folder.parent, target) as hidden:
        (draft := hidden / "frames").mkdir()
        paths = []
        for number, frame in enumerate(frames, 1):
            paths.append(path := names.path(number))
            guard.check(path)
            encode(frame.pixels, draft / path.name, target)
            _mark(draft / path.name)
        if not existed:
            with suppress(OSError):  # another run may have made the folder meanwhile
                draft.rename(names.folder)
                return
        _merge(draft, paths, names, guard)


def _merge(draft: Path, paths: list[Path], names: Numbering, guard: Guard) -> None:
    """Move frames from `draft` to these paths, in a folder that exists."""
    stale = sorted(set(own_frames(names)) - set(paths))
    for path in stale:
        guard.check(path)
    with ExitStack() as undo:
        for path in paths:  # of two runs that may not overwrite, the first frame decides
            guard.commit(draft / path.name, path)
            if not guard.overwrite:
                undo.callback(path.unlink)
        undo.pop_all()
    for path in stale:
        path.unlink(missing_ok=True)
    if os.path.exists(following := names.path(len(paths) + 1)):
        log.warning("%s: was kept, but is not part of this clip", following)


def _mark(path: Path) -> None:
    mark = FRAME_MARK + os.fsencode(path.name)
    if path.suffix.lower() == ".png":
        data = path.read_bytes()
        chunk = (len(mark) - len(FRAME_MARK)).to_bytes(4) + mark + zlib.crc32(mark).to_bytes(4)
        path.write_bytes(data[:PNG_HEADER] + chunk + data[PNG_HEADER:])
    elif path.suffix.lower() in TRAILED:
        with path.open("ab") as file:
            file.write(mark)


def _is_marked(path: Path) -> bool:
    mark = FRAME_MARK + os.fsencode(path.name)
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                if path.suffix.lower() == ".png":
                    return mark in file.read(128 + len(mark))
                file.seek(-len(mark), os.SEEK_END)
                return file.read() == mark
    return False
