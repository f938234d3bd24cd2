"""Folders: the media in one, and frames as numbered pictures."""

import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from underpaint.errors import UnderpaintError, blame
from underpaint.media.arrays import size_of
from underpaint.media.atomic import drafts
from underpaint.media.clips import Clip, Frame, Items
from underpaint.media.pictures import SUFFIXES, read_picture
from underpaint.media.saving import encode

FRAME_NAME = re.compile(r"\d{6,}\.png")


def listing(folder: Path) -> list[Path]:
    """What a folder holds, hidden files aside, with 2.png ahead of 10.png."""

    def natural(path: Path) -> list[str | int]:
        parts = re.split(r"(\d+)", path.name.casefold())
        return [int(part) if i % 2 else part for i, part in enumerate(parts)]

    with blame(folder, "cannot be listed"):
        return sorted(
            sorted(p for p in folder.iterdir() if not p.name.startswith(".")), key=natural
        )


def read_frames(folder: Path, rate: Fraction) -> Clip:
    paths = [p for p in listing(folder) if p.suffix.lower() in SUFFIXES and p.is_file()]
    if not paths:
        raise UnderpaintError(f"{folder}: no pictures here")

    def frames() -> Items:
        size = None
        for number, path in enumerate(paths):
            pixels = read_picture(path)
            if (size := size or size_of(pixels)) != size_of(pixels):
                raise UnderpaintError(f"{path}: not {size[0]}x{size[1]}, like the frames before it")
            yield Frame(pixels, number / rate, 1 / rate)

    return Clip(folder, frames(), len(paths), rate, tick=1 / rate)


def frames_in(folder: Path) -> list[Path]:
    """The files that `write_frames` would replace."""
    return [p for p in listing(folder) if FRAME_NAME.fullmatch(p.name)] if folder.is_dir() else []


def write_frames(frames: Iterable[Frame], folder: Path) -> None:
    """000001.png and on. They appear once all are written, in place of any earlier frames."""
    existed = folder.is_dir()
    with drafts(folder if existed else folder.parent, folder) as hidden:
        (draft := hidden / "frames").mkdir()
        for number, frame in enumerate(frames, 1):
            encode(frame.pixels, draft / f"{number:06d}.png", folder)
        if not existed:
            draft.rename(folder)
            return
        for old in frames_in(folder):
            old.unlink()
        for new in listing(draft):
            new.rename(folder / new.name)
