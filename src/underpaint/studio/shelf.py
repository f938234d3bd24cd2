"""The files that pages have sent or ordered. Each has a secret id, and never a user's name."""

import logging
import os
import secrets
import shutil
import threading
import time
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from starlette.exceptions import HTTPException

from underpaint import Style
from underpaint.studio.wording import sentence

MAX_ITEMS = 400
MAX_IDLE = 1800  # seconds; an open page renews its files
SPARE_DISK = 500_000_000


@dataclass(eq=False)
class Item:
    path: Path
    touched: float = field(default_factory=time.monotonic)
    notes: list[str] = field(default_factory=list)
    told: int = 0
    """How many of the notes the page got when it sent the file."""
    is_forgotten: bool = False
    reading: threading.Lock = field(default_factory=threading.Lock)
    """Held while it is decoded, so that requests which come together decode it once."""
    seconds: float = 0
    rate: float = 0
    aspect: Fraction = Fraction(1)
    """A clip's length, its frames a second and the shape of its pixels, once it has been read."""
    _style: Style | None = None

    @property
    def id(self) -> str:
        return self.path.parent.name

    def style(self) -> Style:
        self._style = self._style or Style.of(self.path)
        return self._style

    def remove(self) -> None:
        self.is_forgotten = True
        shutil.rmtree(self.path.parent, ignore_errors=True)


class Shelf(logging.Handler):
    """The studio's files, by id. As a log handler, it gives each note to the file it is about."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.items: dict[str, Item] = {}

    def add(self, suffix: str = "", size: int = 0) -> Item:
        if len(self.items) >= MAX_ITEMS or shutil.disk_usage(self.folder).free < size + SPARE_DISK:
            raise HTTPException(507, "There is no room for more files. Close a tab, or free disk.")
        item = Item(self.folder / secrets.token_hex(16) / f"file{suffix}")
        item.path.parent.mkdir()
        self.items[item.id] = item
        return item

    def __getitem__(self, id: str) -> Item:
        if (item := self.items.get(id)) is None:
            raise HTTPException(404, "The studio no longer has this file.")
        item.touched = time.monotonic()
        return item

    def forget(self, id: str) -> None:
        if item := self.items.pop(id, None):
            item.remove()

    def sweep(self, idle: float = MAX_IDLE) -> None:
        for item in list(self.items.values()):
            if time.monotonic() - item.touched >= idle:
                self.forget(item.id)

    def explain(self, problem: object) -> str:
        """An error or a note, as a sentence for the page."""
        return sentence(problem, self.folder)

    def emit(self, record: logging.LogRecord) -> None:
        """A note is about the file whose path is among the record's arguments."""
        paths = (Path(x) for x in record.args or () if isinstance(x, str | os.PathLike))
        for item in filter(None, (self.items.get(path.parent.name) for path in paths)):
            if (note := self.explain(record.getMessage())) not in item.notes:
                item.notes.append(note)
