"""Prefetching, so that the stages of a pipeline overlap."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing


def ahead[T](items: Generator[T], depth: int = 3) -> Generator[T]:
    """Yield `items` in order, while another thread prefetches up to `depth` of them.

    No item may be None. Their errors are raised here, and closing this generator closes them.
    """
    with closing(items):
        pool = ThreadPoolExecutor(1)
        try:
            coming = deque(pool.submit(next, items, None) for _ in range(depth))
            while (item := coming.popleft().result()) is not None:
                coming.append(pool.submit(next, items, None))
                yield item
        finally:
            pool.shutdown(cancel_futures=True)
