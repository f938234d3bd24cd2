"""The styles that every page starts with: the shipped ones, and those that the user has kept."""

import functools
import itertools
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from underpaint import Style, UnderpaintError, style_names
from underpaint.errors import blame
from underpaint.media import cube
from underpaint.studio.shelf import Shelf
from underpaint.style.style import SUFFIX, is_lut

FIRST = "starry-night"  # of the shipped styles; a new page has it chosen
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
        kind = "lut" if is_lut(style) else "picture" if style.jpeg else "statistics"
        return {"id": id, "about": style.about, "kind": kind}

    def listing(self) -> list[dict[str, Any]]:
        """The kept styles that can be read, and then the shipped ones."""
        found = []
        for id in [*self._kept(), *sorted(style_names(), key=lambda name: name != FIRST)]:
            with suppress(UnderpaintError):
                origin = "kept" if id.startswith(KEPT) else "shipped"
                found.append(self.describe(id) | {"name": id.removeprefix(KEPT), "origin": origin})
        return found

    def keep(self, id: str, name: str) -> str:
        """Save a style for later runs, under a safe and unused form of `name`. Gives its new id."""
        stem = re.sub(r"[^\w -]", "", name)[:50].strip() or "style"
        stems = (f"{stem}-{n}" if n > 1 else stem for n in itertools.count(1))
        taken = {path.stem.casefold() for path in self._kept().values()}  # many disks ignore case
        stem = next(x for x in stems if x.casefold() not in taken)
        with blame(self.folder, "cannot be written"):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if is_lut(style := self[id]):
                shutil.copyfile(self.shelf[id].path, self.folder / f"{stem}{cube.SUFFIX}")
            else:
                style.save(self.folder / f"{stem}{SUFFIX}")
        return KEPT + stem

    def discard(self, id: str) -> None:
        if (path := self._kept().get(id)) is None:
            raise HTTPException(404, "This is not a kept style.")
        with blame(path, "cannot be removed"):
            path.unlink()

    def _kept(self) -> dict[str, Path]:
        paths = (path for end in (SUFFIX, cube.SUFFIX) for path in self.folder.glob(f"*{end}"))
        return {KEPT + path.stem: path for path in sorted(paths)}
