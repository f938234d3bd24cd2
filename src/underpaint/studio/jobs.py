"""Full-size work, done in the background from a bounded queue."""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from starlette.exceptions import HTTPException

from underpaint import restore
from underpaint.media.clips import ALL
from underpaint.media.files import Destination
from underpaint.studio.gallery import Gallery
from underpaint.studio.orders import Order, shoot_of
from underpaint.studio.shelf import Item
from underpaint.studio.wording import EXPECTED, UNEXPECTED

WORKERS = 2  # so that a long video does not hold up a picture
MAX_JOBS = 12

log = logging.getLogger(__name__)


class Cancelled(Exception):
    pass


class Job:
    """One order, from the queue to its result. Forgetting the result cancels it."""

    def __init__(self, order: Order, gallery: Gallery, pool: ThreadPoolExecutor) -> None:
        self.gallery, self.shelf, mask = gallery, gallery.shelf, order.look.mask
        self.source = self.shelf[order.source]
        self._inputs = [self.source, *([self.shelf[mask.file]] if mask and mask.file else [])]
        self.result = self.shelf.add(order.suffix)
        self.error: str | None = None
        self._progress: dict[str, float | None] = {}
        self._first: float | None = None
        seconds = (order.clip.span.end or self.source.seconds) - order.clip.span.start
        self._frames = round(seconds * self.source.rate)  # for a video that states no length
        self.future: Future[None] = pool.submit(self._run, order)

    def status(self) -> dict[str, Any]:
        if self.future.done():
            state = "failed" if self.error else "done"
            notes = [note for x in (*self._inputs, self.result) for note in x.notes[x.told :]]
            return {"state": state, "error": self.error, "notes": notes}
        return {"state": "running" if self.future.running() else "waiting", **self._progress}

    def _run(self, order: Order) -> None:
        try:
            with suppress(Cancelled):
                self._report(0, None)
                self._work(order, self.source, self.result)
        except EXPECTED as error:
            self.error = self.shelf.explain(error)
        except Exception as error:
            self.error = UNEXPECTED
            log.exception("a job failed: %r", error)
        if self.result.is_forgotten:
            self.result.remove()  # again, for what was written meanwhile

    def _work(self, order: Order, source: Item, result: Item) -> None:
        if order.task == "restore":
            return restore(source.path, order.passphrase).save(result.path)
        keywords = order.model_dump(include={"reversible", "passphrase", "keep_metadata"})
        if Destination(result.path).keeps_aspect:  # the page saw square pixels
            keywords["aspect"] = float(source.aspect)
        if order.task == "lut" and order.clip.span != ALL:
            keywords["shoot"] = shoot_of(source.path, order.clip.span)
        stylizer = order.look.stylizer(self.gallery, **keywords)
        if order.task == "lut":
            return stylizer.lut(source.path, self._report).save(result.path)
        if order.task == "restyle":
            return stylizer.restyle(source.path).save(result.path)
        keywords = asdict(order.clip)
        stylizer.write(source.path, result.path, progress=self._report, **keywords)
        return None

    def _report(self, done: int, total: int | None) -> None:
        if self.result.is_forgotten:
            raise Cancelled
        now, left, total = time.monotonic(), None, total or self._frames or None
        if done and self._first is None:  # the first frame includes getting ready
            self._first = now
        if self._first and total and done > 2:
            left = (now - self._first) / (done - 1) * max(total - done, 0)
        self._progress = {"done": done, "total": total, "seconds_left": left}


class Jobs:
    def __init__(self, gallery: Gallery) -> None:
        self.gallery, self.pool = gallery, ThreadPoolExecutor(WORKERS)
        self._jobs: dict[str, Job] = {}

    def start(self, order: Order) -> str:
        """Queue an order, and give the id that its result will have."""
        self._jobs = {id: job for id, job in self._jobs.items() if not self._is_over(job)}
        if sum(not job.future.done() for job in self._jobs.values()) >= MAX_JOBS:
            raise HTTPException(429, "Too many jobs are waiting. Try again in a moment.")
        job = Job(order, self.gallery, self.pool)
        self._jobs[job.result.id] = job
        return job.result.id

    def status(self, id: str) -> dict[str, Any]:
        if (job := self._jobs.get(self.gallery.shelf[id].id)) is None:
            raise HTTPException(404, "This is not a job.")
        return job.status()

    @staticmethod
    def _is_over(job: Job) -> bool:
        return job.result.is_forgotten and job.future.done()
