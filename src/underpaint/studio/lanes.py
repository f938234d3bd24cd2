"""Queues for work off the event loop. With one for each kind, slow work never holds up quick."""

import asyncio
from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

MAX_WAITING = 64


class Lane:
    def __init__(self, workers: int) -> None:
        self._turns, self._waiting = asyncio.Semaphore(workers), 0

    async def run[T](self, work: Callable[[], T], request: Request | None = None) -> T:
        """Refuses if too many wait, and skips the work if the page has given up its `request`."""
        if self._waiting >= MAX_WAITING:
            raise HTTPException(429, "The studio is busy. Try again in a moment.")
        self._waiting += 1
        try:
            async with self._turns:
                if request and await request.is_disconnected():
                    raise ClientDisconnect
                return await run_in_threadpool(work)
        finally:
            self._waiting -= 1
