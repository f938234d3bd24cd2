"""Writes that leave either the whole result or nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from underpaint.errors import blame


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a draft of the same name to write; it becomes `path` only if the block succeeds."""
    with drafts(path.parent, path) as folder:
        draft = folder / path.name
        yield draft
        if draft.is_file():
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def drafts(beside: Path, name: Path) -> Iterator[Path]:
    """A hidden folder inside `beside`, removed afterwards. Errors are blamed on `name`."""
    with blame(name, "cannot be written"):
        beside.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".underpaint-", dir=beside) as folder:
            yield Path(folder)
