from threadpoolctl import threadpool_info, threadpool_limits

from underpaint.media.blas import _libraries, one_blas_thread


def threads():
    known = {x["filepath"] for x in _libraries().info()}
    return [x["num_threads"] for x in threadpool_info() if x["filepath"] in known]


def test_the_limit_holds_until_the_last_painter_leaves_in_any_order():
    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == [1] * len(before)
        second.__exit__(None, None, None)
        assert threads() == before
