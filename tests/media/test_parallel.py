import threading

import cv2
import pytest

from underpaint.media.parallel import in_parallel


@pytest.fixture(autouse=True, params=[1, 3])
def threads(request, monkeypatch):
    monkeypatch.setattr(cv2, "getNumThreads", lambda: request.param)
    return request.param


@pytest.mark.parametrize("count", [0, 1, 20])
def test_the_results_come_in_order(count):
    assert in_parallel(str, iter(range(count))) == list(map(str, range(count)))


def test_all_the_threads_work_at_once(threads):
    barrier = threading.Barrier(threads, timeout=60)
    in_parallel(lambda _: barrier.wait(), range(threads))


def test_an_error_reaches_the_caller_and_leaves_no_thread():
    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda x: 1 / x, range(-5, 5))
    assert set(threading.enumerate()) <= before
