"""Pictures that come as bytes or as open files."""

import io
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from underpaint.errors import UnderpaintError, blame

type Encoded = bytes | bytearray | memoryview | BinaryIO | MemoryFile


@dataclass(frozen=True)
class MemoryFile:
    """A file's contents, read as a `Path` is, and as often as needed."""

    data: bytes = field(repr=False)
    filename: str = "the data"
    suffix = ""

    def __str__(self) -> str:
        return self.filename

    def open(self, mode: str) -> BinaryIO:
        return io.BytesIO(self.data)

    def read_bytes(self) -> bytes:
        return self.data


def buffered(source: Any) -> Any:
    """Bytes, or the rest of an open file, as a `MemoryFile`. Anything else is returned as it is."""
    if isinstance(source, bytes | bytearray | memoryview):
        return MemoryFile(bytes(source))
    if not hasattr(source, "read"):
        return source
    name = found if isinstance(found := getattr(source, "name", None), str) else "the open file"
    if isinstance(source, io.TextIOBase):
        raise UnderpaintError(f'{name}: is open as text; open it with "rb"')
    with blame(name, "cannot be read", ValueError):
        data = source.read()
    if not data:
        raise UnderpaintError(f"{name}: has nothing left to read; seek(0) goes to its start")
    return MemoryFile(data, name)
