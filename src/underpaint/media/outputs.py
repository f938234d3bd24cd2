"""Where results go, and what may never be written over."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from underpaint.errors import UnderpaintError
from underpaint.media import files, folders, pictures, saving

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Job:
    source: Path
    target: Path
    as_frames: bool = False
    """`target` is a folder for the numbered frames of a clip."""

    def check(self, inputs: Inputs, overwrite: bool) -> None:
        """Refuse now what can be refused without painting."""
        if not files.is_clip(self.source):
            saving.format_for(self.target)
        for path in folders.frames_in(self.target) if self.as_frames else [self.target]:
            inputs.protect(path, overwrite)


class Inputs:
    """The files that a command reads, under whatever name or link."""

    def __init__(self, sources: Iterable[object]) -> None:
        paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        paths += [inside for path in paths if path.is_dir() for inside in folders.listing(path)]
        self._identities = {_identity(path) for path in paths if os.path.exists(path)}

    def protect(self, target: Path, overwrite: bool) -> None:
        if not os.path.exists(target):
            return
        if _identity(target) in self._identities:
            raise UnderpaintError(f"{target}: is an input, and is never overwritten")
        if not target.is_file():
            raise UnderpaintError(f"{target}: exists, and is not a plain file")
        if not overwrite:
            raise UnderpaintError(f"{target}: exists already; --overwrite replaces it")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def is_folder(output: Location) -> bool:
    return os.fspath(output).endswith(("/", os.sep)) or os.path.isdir(output)


def plan_one(source: Path, output: Location | None, label: str, suffix: str | None = None) -> Job:
    """Unless `output` names a file, the result is called after the source and `label`."""
    if output is not None and not is_folder(output):
        return Job(source, Path(output))
    if output is not None and files.is_clip(source):
        return Job(source, Path(output), as_frames=True)
    return Job(source, Path(output or "") / _name(source, label, suffix))


def plan(
    sources: Sequence[Path], output: Location | None, label: str, suffix: str | None = None
) -> tuple[list[Job], list[Path]]:
    """The jobs for files and folders, and the entries of those folders that are not media."""
    names_file = output is not None and not is_folder(output) and bool(Path(output).suffix)
    if len(sources) == 1 and (names_file or not sources[0].is_dir()):
        return [plan_one(sources[0], output, label, suffix)], []
    if names_file:
        raise UnderpaintError(f"{output}: several inputs need a folder/ as their output")
    media: list[Path] = []
    strays: list[Path] = []
    for source in sources:
        for path in folders.listing(source) if source.is_dir() else [source]:
            is_media = path.suffix.lower() in pictures.SUFFIXES | files.VIDEO_SUFFIXES
            (media if path == source or (is_media and path.is_file()) else strays).append(path)
    if not media:
        raise UnderpaintError(f"{sources[0]}: no pictures or videos here")
    jobs, taken = [], set()
    for path in media:
        name, number = _name(path, label, suffix), 1
        while name.casefold() in taken:  # many disks ignore case
            number += 1
            name = _name(path, f"{label}-{number}", suffix)
        taken.add(name.casefold())
        jobs.append(Job(path, Path(output or "") / name))
    return jobs, strays


def _name(source: Path, label: str, suffix: str | None) -> str:
    own = source.suffix.lower()
    if own not in (*saving.FORMATS, *files.VIDEO_OUTPUTS):
        own = ".png" if own in pictures.SUFFIXES else ".mp4"
    return f"{source.stem}-{label}{suffix or own}"


def label_for(styles: Sequence[object]) -> str:
    """The styles' part of a result's name."""
    stems = [Path(s).stem if isinstance(s, str | os.PathLike) else "painted" for s in styles]
    return "+".join(stems)[:60] or "translated"
