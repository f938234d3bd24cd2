"""Turning every request to stop into KeyboardInterrupt, so that drafts and uploads are removed."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

# A closed terminal on POSIX, and Ctrl-Break on Windows.
HANG_UPS = [number for number in signal.Signals if number.name in ("SIGHUP", "SIGBREAK")]


@contextmanager
def interruptible() -> Iterator[None]:
    """Inside the block, SIGTERM and a hang-up act as Ctrl-C does, unless they were ignored."""

    def interrupt(*_: object) -> None:
        # A closing terminal hangs up twice, and the second time must not stop the cleaning up.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise KeyboardInterrupt

    def terminate(*_: object) -> None:
        signal.raise_signal(signal.SIGTERM)  # which the studio's server handles by itself

    with ExitStack() as stack:
        for number, handler in {
            signal.SIGTERM: interrupt,
            **dict.fromkeys(HANG_UPS, terminate),
        }.items():
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
