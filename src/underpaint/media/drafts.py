"""Hidden folders that hold a result until it is complete.

Each holds a lock file that its process keeps locked. The system drops the lock when the process
dies, however it dies, which is how a later run tells an abandoned folder from a live one.
"""

import os
import re
import shutil
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from underpaint.errors import blame

if sys.platform == "win32":
    import msvcrt

    def _lock(file: BinaryIO) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(file: BinaryIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


NAME = re.compile(r"\.underpaint-[0-9a-f]{12}")


@contextmanager
def draft_folder(parent: Path, name: Path) -> Iterator[Path]:
    """Yield a new hidden folder in `parent`, and remove it afterwards.

    `parent` is made if need be, and cleared of the drafts of killed runs. A system error, also
    one in the block, becomes an `UnderpaintError` about `name`.
    """
    with blame(name, "cannot be written"):
        parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(parent)
        folder = parent / f".underpaint-{os.urandom(6).hex()}"
        # Not tempfile: it asks for mode 0o700, which on Windows is an owner-only access list.
        # Files made inside inherit that list, and keep it when they are moved out.
        folder.mkdir()
        try:
            with _lock_file(folder).open("xb", buffering=0) as lock:
                with suppress(OSError):  # on a disk without locks it stays unsigned, so is kept
                    _lock(lock)
                    lock.write(_signature())
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _clear_abandoned(parent: Path) -> None:
    with suppress(OSError):  # a folder can be writable and yet not readable
        for name in filter(NAME.fullmatch, os.listdir(parent)):  # noqa: PTH208, for speed
            if _is_abandoned(parent / name):
                shutil.rmtree(parent / name, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    try:
        with _lock_file(folder).open("r+b", buffering=0) as lock:
            if lock.read() != _signature():  # still being set up, or another machine's
                return False
            lock.seek(0)
            _lock(lock)
    except OSError:
        return False
    return True


def _lock_file(folder: Path) -> Path:
    return folder / f"{folder.name}.lock"


def _signature() -> bytes:
    """This machine's name: on a network disk, another machine's locks may not be seen here."""
    return os.fsencode(f"{socket.gethostname()}\n")
