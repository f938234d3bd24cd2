"""The names of numbered frames: 000001.png in a folder, or by a pattern such as f_%04d.tif."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from underpaint.errors import blame
from underpaint.media.pictures import SUFFIXES

PATTERN = re.compile(r"(.*?)%(?:0(\d\d?))?d(.*)", re.DOTALL)


def is_pattern(path: Path) -> bool:
    """Whether it has a picture's suffix and FFmpeg's %d or %0Nd, and nothing has this very name."""
    is_numbered = PATTERN.fullmatch(path.name) and path.suffix.lower() in SUFFIXES
    return bool(is_numbered) and not os.path.lexists(path)


@dataclass(frozen=True)
class Numbering:
    """The frames of one clip, each with its number between `prefix` and `ending`."""

    folder: Path
    prefix: str = ""
    digits: int = 6
    ending: str = ".png"

    @classmethod
    def of(cls, path: Path) -> Self:
        """From a pattern or a folder."""
        if not is_pattern(path):
            return cls(path)
        prefix, digits, ending = PATTERN.findall(path.name)[0]
        return cls(path.parent, prefix, int(digits or 1), ending)

    def path(self, number: int) -> Path:
        return self.folder / f"{self.prefix}{number:0{self.digits}d}{self.ending}"

    def existing(self) -> dict[int, Path]:
        """The entries of the folder that have such a name, in the order of their numbers."""
        real = Path(os.path.realpath(self.folder))
        with blame(self.folder, "cannot be listed"):
            names = {path.name for path in real.iterdir()} if os.path.isdir(real) else set()
        middles = (name.removeprefix(self.prefix).removesuffix(self.ending) for name in names)
        numbers = sorted({int(middle) for middle in middles if middle.isdecimal()})
        return {number: path for number in numbers if (path := self.path(number)).name in names}
