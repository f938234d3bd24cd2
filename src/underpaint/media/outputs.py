"""Where results go, and what may never be written over."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from underpaint.errors import UnderpaintError, blame
from underpaint.media import files, folders, pictures, saving
from underpaint.media.atomic import Guard, OutputExistsError
from underpaint.media.clips import PIPE
from underpaint.media.numbering import Numbering, is_pattern

type Location = str | os.PathLike[str]

NAME_BYTES = 255  # the longest file name on most disks
LABEL_BYTES = 80  # the label's share of a name that has to be shortened


@dataclass(frozen=True)
class Job:
    """One input, and where its result goes."""

    source: Path
    target: Path
    as_frames: bool = False
    """Whether `target` is a folder or a pattern, for the numbered frames of a clip."""

    def check(self, inputs: Inputs, overwrite: bool) -> None:
        """Raise `UnderpaintError` if it is already clear that the result cannot be written."""
        if not files.is_clip(self.source):
            if self.target == PIPE:
                raise UnderpaintError(
                    f"{self.source}: is a still picture, and a pipe carries video"
                )
            saving.format_for(self.target)
        if self.target == PIPE:
            inputs.protect_standard_output()
            return
        paths = [self.target]
        if self.as_frames:
            names = Numbering.of(self.target)
            saving.format_for(names.path(1))
            paths = [names.path(1), *folders.own_frames(names)]
        for path in paths:
            inputs.protect(path, overwrite)

    @contextmanager
    def guard(self, inputs: Inputs, overwrite: bool) -> Iterator[None]:
        """`check` now, and keep to the same rules when the block writes the result."""
        self.check(inputs, overwrite)
        with inputs.enforce(self.target, overwrite):
            yield


class Inputs:
    """The files that a command reads, recognised under any name, spelling or link.

    `sources` that are not paths are ignored. A folder or a pattern stands for its files.
    """

    def __init__(self, sources: Iterable[object]) -> None:
        paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        for folder in [path for path in paths if os.path.isdir(path)]:
            with blame(folder, "cannot be listed"):
                paths += folder.iterdir()
        for pattern in [path for path in paths if is_pattern(path)]:
            paths += Numbering.of(pattern).existing().values()
        if PIPE in paths:
            paths.append(Path("/dev/stdin"))  # which may be a file
        self._identities = {_identity(path) for path in paths} - {None}

    def protect(self, target: Path, overwrite: bool) -> None:
        """Raise `UnderpaintError` if `target` is an input, or exists and may not be replaced."""
        real = _resolved(target)
        if _identity(real) in self._identities:
            raise UnderpaintError(f"{target}: is an input, and is never overwritten")
        if os.path.exists(real) and not real.is_file():
            raise UnderpaintError(f"{target}: exists, and is not a plain file")
        if os.path.lexists(real) and not overwrite:
            raise OutputExistsError(target)

    def protect_standard_output(self) -> None:
        """Raise `UnderpaintError` if a shell has sent standard output into an input."""
        if os.path.isfile(path := Path("/dev/stdout")) and _identity(path) in self._identities:
            raise UnderpaintError("standard output: is an input, and is never overwritten")

    @contextmanager
    def guard(self, target: Path, overwrite: bool) -> Iterator[None]:
        """`protect` the file `target` now, and again at the instant that the block writes it.

        So without `overwrite`, a file that another process writes meanwhile is kept. The block
        must write in this thread and by way of `atomic`, as every `save` in Underpaint does.
        """
        self.protect(target, overwrite)
        with self.enforce(target, overwrite):
            yield

    def enforce(self, target: Path, overwrite: bool) -> AbstractContextManager[None]:
        """As `guard`, without the first check. `target` may be a folder of frames."""
        return Guard(target, overwrite, partial(self.protect, overwrite=overwrite)).enforced()


def _resolved(path: Path) -> Path:
    """What `path` will name once its folders are made: new/../a.jpg is a.jpg."""
    return Path(os.path.normpath(Path(os.path.realpath(path.parent), path.name)))


def _identity(path: Path) -> tuple[int, int] | None:
    """Equal for all names of one file; None if there is no such file."""
    try:
        status = _resolved(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def check_writing(source: object, output: object, overwrite: bool, skip_existing: bool) -> None:
    """Raise `UnderpaintError` for arguments that cannot make a job."""
    if not all(
        isinstance(x, str | os.PathLike) for x in (source, "" if output is None else output)
    ):
        raise UnderpaintError(
            "write takes paths; for a picture in memory or an open file, "
            "call stylizer(picture).save(file, format)"
        )
    if "\0" in f"{source}{output}":
        raise UnderpaintError("a path cannot hold a null character")
    if overwrite and skip_existing:
        raise UnderpaintError("an output that exists is either overwritten or skipped, not both")


def skipping(existing: bool) -> AbstractContextManager[None]:
    """A block that, if `existing` is true, ends quietly when it finds that its output exists."""
    return suppress(OutputExistsError) if existing else nullcontext()


def is_folder(output: Location) -> bool:
    """Whether an output names a folder: one that exists, or any name that ends in a slash."""
    if os.fspath(output) == str(PIPE):
        return False
    return os.fspath(output).endswith(("/", os.sep)) or os.path.isdir(_resolved(Path(output)))


def plan_file(source: Path, output: Location | None, label: str, suffix: str) -> Path:
    """The path of a result that is always one file, such as a LUT or a saved style.

    It is `output` if that names a file. Else it is SOURCE-LABEL.SUFFIX (SOURCE.SUFFIX for an empty
    label) in the folder `output`, or in the current one.
    """
    if output is not None and not is_folder(output):
        return Path(output)
    return Path(output or "") / _name(source, label, suffix)


def plan_one(source: Path, output: Location | None, label: str, suffix: str | None = None) -> Job:
    """The job for one input, named as by `plan_file`. A clip sent to a folder becomes frames.

    `suffix` defaults to the source's own if that format can be written, else .png or .mp4.
    """
    if source == PIPE and output is None:
        raise UnderpaintError("-: standard input has no name, so give an output")
    if (
        output is not None
        and (is_folder(output) or is_pattern(Path(output)))
        and files.is_clip(source)
    ):
        return Job(source, Path(output), as_frames=True)
    return Job(source, plan_file(source, output, label, suffix or _suffix_for(source)))


def plan(
    sources: Sequence[Path],
    output: Location | None,
    labels: str | Sequence[str],
    suffix: str | None = None,
) -> tuple[list[Job], list[Path]]:
    """The jobs for a command's inputs, and the entries of input folders that are not media.

    A folder is one clip of frames if `output` names a file; else each file in it is a job.
    With a list of `labels`, all inputs get a job for the first, then for the second, and so on.
    Other arguments are as for `plan_one`. No two jobs get the same target.
    """
    names_file = output is not None and not is_folder(output) and bool(Path(output).suffix)
    names_file |= output == str(PIPE)
    if isinstance(labels, str) and len(sources) == 1 and (names_file or not sources[0].is_dir()):
        return [plan_one(sources[0], output, labels, suffix)], []
    if PIPE in sources:
        raise UnderpaintError(
            "-: standard input is read once, so it takes no other input and one style"
        )
    if names_file:
        several = "inputs" if isinstance(labels, str) else "styles"
        raise UnderpaintError(f"{output}: several {several} need a folder/ as their output")
    media, strays = media_in(sources)
    jobs, taken = [], set()
    for label, path in product([labels] if isinstance(labels, str) else labels, media):
        ending = suffix or _suffix_for(path)
        name, number = _name(path, label, ending), 1
        while name.casefold() in taken:  # many disks ignore case
            number += 1
            name = _name(path, f"{label}-{number}", ending)
        taken.add(name.casefold())
        jobs.append(Job(path, Path(output or "") / name))
    return jobs, strays


def media_in(sources: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """These files and the media in these folders; and the folders' other entries."""
    media: list[Path] = []
    strays: list[Path] = []
    for source in sources:
        for path in folders.listing(source) if source.is_dir() else [source]:
            is_media = path.suffix.lower() in pictures.SUFFIXES | files.VIDEO_SUFFIXES
            (media if path == source or (is_media and path.is_file()) else strays).append(path)
    if not media:
        raise UnderpaintError(f"{sources[0]}: no pictures or videos here")
    return media, strays


def label_for(styles: Sequence[object]) -> str:
    """The styles' part of a result's name, such as "sea+starry-night"."""
    stems = [Path(s).stem if isinstance(s, str | os.PathLike) else "painted" for s in styles]
    return "+".join(stems)[:60] or "translated"


def _suffix_for(source: Path) -> str:
    own = "" if is_pattern(source) else source.suffix.lower()
    if own in (*saving.FORMATS, *files.VIDEO_OUTPUTS):
        return own
    return ".png" if own in pictures.SUFFIXES else ".mp4"


def _name(source: Path, label: str, suffix: str) -> str:
    """SOURCE-LABEL.SUFFIX. If too long it is cut, and a checksum keeps different names apart."""
    label = label and f"-{label}"
    name = f"{source.stem}{label}{suffix}"
    if len(os.fsencode(name)) <= NAME_BYTES:
        return name
    ending = f"~{zlib.crc32(os.fsencode(name)):08x}{_cut(label, LABEL_BYTES)}{suffix}"
    return _cut(source.stem, NAME_BYTES - len(os.fsencode(ending))) + ending


def _cut(text: str, size: int) -> str:
    """The whole characters that fit in `size` bytes."""
    while len(os.fsencode(text)) > size:
        text = text[:-1]
    return text
