"""The one exception that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class UnderpaintError(Exception):
    """Bad input or an impossible request. The message is one line and names the cause."""


@contextmanager
def blame(name: object, problem: str, *kinds: type[Exception]) -> Iterator[None]:
    """Turn system errors, and those of these kinds, into one line about the file `name`."""
    caught: tuple[type[Exception], ...] = (OSError, *kinds)
    try:
        yield
    except caught as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnderpaintError(f"{name}: {error.strerror.lower()}") from error
        detail = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise UnderpaintError(f"{name}: {problem} ({detail})") from error
