"""One thread for NumPy's matrix products while a painting is under way.

They are small and many. OpenBLAS's threads gain nothing on them and spin between them, so on a busy
machine a painting would take several times as long.
"""

import functools
import threading
from collections.abc import Generator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController

_lock, _limit, _painters = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Generator[None]:
    """The limit is the whole process's, so the last thread to leave lifts it."""
    global _painters
    with _lock:
        if not _painters:
            _limit.enter_context(_libraries().limit(limits=1))
        _painters += 1
    try:
        yield
    finally:
        with _lock:
            _painters -= 1
            if not _painters:
                _limit.close()


@functools.cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
