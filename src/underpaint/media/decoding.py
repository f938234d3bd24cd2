"""Calling Pillow's decoders from any thread, without disturbing the program around us.

Pillow reports through two process-wide things: Python's warning filters and its own size limit.
"""

import struct
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import wraps

from PIL import Image

from underpaint.errors import UnderpaintError, blame

MAX_PIXELS = 260_000_000
TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} megapixels"
LIFTED_LIMIT = 2 * MAX_PIXELS
DAMAGE = (SyntaxError, ValueError, EOFError, RuntimeError, struct.error, IndexError, TypeError)

_is_decoding = ContextVar("is_decoding", default=False)


@contextmanager
def decoding(name: object) -> Iterator[None]:
    """Turn a decoder's errors into an `UnderpaintError` about `name`, and drop its warnings.

    The warnings are about broken metadata or size. Those of other threads are not affected.
    """
    with (
        blame(name, "damaged or cut short", *DAMAGE, Image.DecompressionBombError),
        _filter_removed_afterwards(),
        _is_decoding.set(True),
    ):
        warnings.simplefilter("ignore", _DecoderWarning)  # each time, so that it comes first
        yield


def check_size(size: tuple[int, int], name: object) -> None:
    """Raise `UnderpaintError` if a picture of this width and height is empty or too large."""
    if min(size) < 1:
        raise UnderpaintError(f"{name}: has no pixels")
    if size[0] * size[1] > MAX_PIXELS:
        raise UnderpaintError(f"{name}: {TOO_LARGE}")


def load(image: Image.Image, name: object) -> None:
    """Decode the current frame, under our size limit and not Pillow's."""
    check_size(image.size, name)
    limit = Image.MAX_IMAGE_PIXELS
    # Pillow's AVIF decoder stops at half the limit. A lifted limit must stay so until we are done.
    is_large = limit is not None and image.width * image.height > limit // 2
    with pillow_limit_lifted() if is_large or limit == LIFTED_LIMIT else nullcontext():
        image.load()


def _shared(
    change: Callable[[], AbstractContextManager[None]],
) -> Callable[[], AbstractContextManager[None]]:
    """Have the first thread that needs a process-wide change make it, and the last undo it."""
    lock, undo, holders = threading.Lock(), ExitStack(), 0

    @wraps(change)
    @contextmanager
    def hold() -> Iterator[None]:
        nonlocal holders
        with lock:
            if not holders:
                undo.enter_context(change())
            holders += 1
        try:
            yield
        finally:
            with lock:
                holders -= 1
                if not holders:
                    undo.close()

    return hold


@_shared
@contextmanager
def pillow_limit_lifted() -> Iterator[None]:
    """Let Pillow take pictures up to our limit. All threads see this, so use it only at need."""
    theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, LIFTED_LIMIT
    try:
        yield
    finally:
        if Image.MAX_IMAGE_PIXELS == LIFTED_LIMIT:  # else the program has set its own meanwhile
            Image.MAX_IMAGE_PIXELS = theirs


class _MatchesWhileDecoding(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _is_decoding.get() and issubclass(category, UserWarning | RuntimeWarning)


class _DecoderWarning(Warning, metaclass=_MatchesWhileDecoding):
    """A filter's category that matches only in a thread that is decoding.

    `warnings.catch_warnings` will not do: it swaps the filters of all threads, and two threads
    that overlap leave them swapped.
    """


@_shared
@contextmanager
def _filter_removed_afterwards() -> Iterator[None]:
    try:
        yield
    finally:
        with suppress(ValueError):
            warnings.filters.remove(("ignore", None, _DecoderWarning, None, 0))  # type: ignore[attr-defined]
