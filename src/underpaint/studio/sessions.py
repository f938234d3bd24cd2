"""What each open page holds. Its state is kept in memory, so that a reload finds it again."""

import time
from dataclasses import dataclass

from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from underpaint.studio.shelf import MAX_IDLE, MAX_ITEMS, Shelf

MAX_SESSIONS = 64
GRACE = 60  # seconds for which a page that has left may come back


class Report(BaseModel):
    """What a page tells of itself, on every change and once a minute."""

    number: int
    """Rises with each report, as they may arrive out of order."""
    state: str | None = None
    """Opaque here. None keeps the last one."""
    files: set[str] = Field(max_length=MAX_ITEMS)
    is_leaving: bool = False
    replaces: str | None = None
    """The session that it was before a reload."""


@dataclass(frozen=True)
class Session:
    report: Report
    state: str | None
    expires: float


class Sessions:
    """A file stays on the shelf for as long as some session holds it."""

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.open: dict[str, Session] = {}

    def state(self, id: str) -> str | None:
        return self.open[id].state if id in self.open else None

    def hear(self, id: str, report: Report) -> list[str]:
        """Take a page's report, and give those of its files that are gone."""
        last = self.open.get(id)
        if last is None and len(self.open) >= MAX_SESSIONS:
            raise HTTPException(429, "The studio is open in too many tabs.")
        if last is None or report.number > last.report.number:
            expires = time.monotonic() + (GRACE if report.is_leaving else MAX_IDLE)
            self.open[id] = Session(report, report.state or self.state(id), expires)
            self._release(last)
        # A duplicated tab also names another session, but that one has not left.
        if (earlier := self.open.get(report.replaces or "")) and earlier.report.is_leaving:
            self._release(self.open.pop(report.replaces or ""))
        renewed = {self.shelf[file].id for file in report.files if file in self.shelf.items}
        return sorted(report.files - renewed)

    def sweep(self) -> None:
        for id, session in list(self.open.items()):
            if time.monotonic() >= session.expires:
                self._release(self.open.pop(id))

    def _release(self, session: Session | None) -> None:
        held = (other.report.files for other in self.open.values())
        for file in session.report.files.difference(*held) if session else ():
            self.shelf.forget(file)
