"""Writes that leave either the whole result or nothing, and replace only what they may."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from underpaint.errors import UnderpaintError
from underpaint.media.drafts import draft_folder


class OutputExistsError(UnderpaintError):
    """The output's name is taken, and overwriting was not asked for."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(path)

    def __str__(self) -> str:
        return f"{self.args[0]}: exists already; --overwrite replaces it"


@dataclass(frozen=True)
class Guard:
    """The rules for writing one output: a file, or a folder of frames."""

    target: Path
    overwrite: bool = True
    check: Callable[[Path], None] = lambda path: None
    """Raises `UnderpaintError` for a file that must not be written or removed."""

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Apply these rules to whatever writes `target` inside the block, in this thread."""
        with _guard.set(self):
            yield

    def commit(self, draft: Path, path: Path) -> None:
        """Move a finished draft to `path`, if the rules still allow it."""
        self.check(path)
        if self.overwrite:
            draft.replace(path)
            return
        try:
            _move_exclusively(draft, path)
        except FileExistsError:
            raise OutputExistsError(path) from None


_guard: ContextVar[Guard | None] = ContextVar("guard", default=None)


def guard_of(target: Path) -> Guard:
    """The guard that is enforced for `target`, or else one that lets it be replaced."""
    guard = _guard.get()
    return guard if guard and guard.target.absolute() == target.absolute() else Guard(target)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a draft of the same name to write; it becomes `path` only if the block succeeds.

    It replaces an existing file, unless a `Guard` is enforced for `path` that forbids it.
    """
    with draft_folder(path.parent, path) as folder:
        draft = folder / path.name
        yield draft
        if draft.is_file():
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        guard_of(path).commit(draft, path)


def _move_exclusively(draft: Path, path: Path) -> None:
    """Of several processes that move a file to one free name, all but one get FileExistsError."""
    try:
        path.hardlink_to(draft)
    except FileExistsError:
        raise
    except OSError:  # FAT, exFAT and many network disks have no hard links
        path.touch(exist_ok=False)
        try:
            draft.replace(path)
        except BaseException:
            path.unlink()
            raise
