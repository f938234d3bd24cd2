"""Sharing the parts of one job among the processor's cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

lazy import cv2

MOST_THREADS = 16  # more would mostly wait for Python's lock


def in_parallel[T](work: Callable[[T], object], parts: Iterable[T]) -> None:
    """Call `work` with each part, on as many threads as OpenCV uses. Its errors are raised here."""
    parts = list(parts)
    if (threads := min(len(parts), cv2.getNumThreads(), MOST_THREADS)) < 2:
        for part in parts:
            work(part)
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, parts))
