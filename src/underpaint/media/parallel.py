"""Sharing the parts of one job among the processor's cores."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

lazy import cv2

MOST_THREADS = 16  # more would mostly wait for Python's lock


def in_parallel[T, R](work: Callable[[T], R], parts: Iterable[T]) -> list[R]:
    """What `work` gives for each part, using as many threads as OpenCV. Its errors are raised here.

    The caller's thread is one of them, so a job of a few milliseconds gains too.
    """
    left, results = deque(enumerate(parts)), dict[int, R]()

    def drain() -> None:
        while True:
            try:
                number, part = left.popleft()
            except IndexError:
                return
            results[number] = work(part)

    with ThreadPoolExecutor(MOST_THREADS) as pool:
        threads = min(len(left), cv2.getNumThreads(), MOST_THREADS)
        helpers = [pool.submit(drain) for _ in range(threads - 1)]
        try:
            drain()
        finally:
            left.clear()  # after an error or an interruption, the helpers stop too
    for helper in helpers:
        helper.result()
    return [results[number] for number in range(len(results))]
