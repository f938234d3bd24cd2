"""Dropping frames to keep up with a live source, such as a camera."""

import threading
from collections import deque
from collections.abc import Generator, Iterable


def latest[T](items: Iterable[T]) -> Generator[T]:
    """Yield the newest item each time, and none twice. A thread reads all, and drops the rest."""
    newest: deque[T] = deque(maxlen=1)
    failures: list[BaseException] = []
    change, over = threading.Condition(), threading.Event()

    def read() -> None:
        try:
            for item in items:
                with change:
                    newest.append(item)
                    change.notify()
                if over.is_set():
                    break
        except BaseException as error:
            failures.append(error)
        with change:
            over.set()
            change.notify()

    threading.Thread(target=read, daemon=True).start()  # a camera may never return
    try:
        while True:
            with change:
                change.wait_for(lambda: newest or over.is_set())
                if not newest:
                    break
                item = newest.pop()
            yield item
    finally:
        over.set()
    if failures:
        raise failures[0]
