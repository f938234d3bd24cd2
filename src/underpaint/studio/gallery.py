"""The styles that every page starts with: the shipped ones, and those that the user has kept."""

import functools
import itertools
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from underpaint import Style, UnderpaintError, style_names
from underpaint.errors import blame
from underpaint.studio.shelf import Shelf
from underpaint.style.style import SUFFIX

KEPT = "kept:"  # and then the file's stem, makes a kept style's id


class Gallery:
    """Finds a style by its id: a shipped name, a kept style's id, or that of a shelf's file."""

    def __init__(self, shelf: Shelf, folder: Path) -> None:
        self.shelf, self.folder = shelf, folder
        self._read = functools.lru_cache(maxsize=64)(lambda path, _modified: Style.of(path))

    def __getitem__(self, id: str) -> Style:
        if id in style_names():
            return Style.of(id)
        if path := self._kept().get(id):
            return self._read(path, path.stat().st_mtime_ns)
        return self.shelf[id].style()

    def describe(self, id: str) -> dict[str, Any]:
        style = self[id]
        return {"id": id, "about": style.about, "has_picture": style.jpeg is not None}

    def listing(self) -> list[dict[str, Any]]:
        """The kept styles that can be read, and then the shipped ones."""
        found = []
        for id in [*self._kept(), *style_names()]:
            with suppress(UnderpaintError):
                origin = "kept" if id.startswith(KEPT) else "shipped"
                found.append(self.describe(id) | {"name": id.removeprefix(KEPT), "origin": origin})
        return found

    def keep(self, id: str, name: str) -> str:
        """Save a style for later runs, under a safe and unused form of `name`. Gives its new id."""
        stem = re.sub(r"[^\w -]", "", name)[:50].strip() or "style"
        stems = (f"{stem}-{n}" if n > 1 else stem for n in itertools.count(1))
        path = next(x for s in stems if not (x := self.folder / f"{s}{SUFFIX}").exists())
        with blame(self.folder, "cannot be made"):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self[id].save(path)
        return KEPT + path.stem

    def discard(self, id: str) -> None:
        if (path := self._kept().get(id)) is None:
            raise HTTPException(404, "This is not a kept style.")
        with blame(path, "cannot be removed"):
            path.unlink()

    def _kept(self) -> dict[str, Path]:
        return {KEPT + path.stem: path for path in sorted(self.folder.glob(f"*{SUFFIX}"))}
