"""Overlapping the stages of a pipeline."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")


def ahead[T](items: Generator[T], depth: int = 3) -> Generator[T]:
    """The same items, made up to `depth` ahead in another thread. Closing this closes them."""
    with closing(items):
        pool = ThreadPoolExecutor(1)
        try:
            coming = deque(pool.submit(next, items, None) for _ in range(depth))
            while (item := coming.popleft().result()) is not None:
                coming.append(pool.submit(next, items, None))
                yield item
        finally:
            pool.shutdown(cancel_futures=True)
