"""Training pictures. Every draw follows from a seed, so a resumed run sees the same data."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, flatten
from underpaint.media.pictures import SUFFIXES, read_picture


class Pictures:
    """The pictures under a folder, at any depth, or one. Unreadable ones collect in `skipped`."""

    def __init__(self, folder: Path, side: int) -> None:
        """`side` is the longest short side that will be asked for."""
        self.folder, self.side = folder, side
        inside = [folder] if folder.is_file() else folder.rglob("*")
        self.paths = sorted(p for p in inside if p.suffix.lower() in SUFFIXES)
        self.skipped: set[Path] = set()
        self._read = functools.lru_cache(maxsize=3000)(self._reduced)
        if not self.paths:
            raise UnderpaintError(f"{folder}: no pictures here")

    def crop(self, rng: np.random.Generator, size: int, sides: tuple[int, int]) -> Image.Image:
        """A square of `size` from a random picture whose short side is scaled to within `sides`."""
        picture = self._draw(rng)
        span = min(picture.size) * min(1, size / rng.uniform(*sides))
        left, top = (rng.uniform(0, side - span) for side in picture.size)
        box = left, top, left + span, top + span
        square = picture.resize((size, size), Image.Resampling.LANCZOS, box)
        return ImageOps.mirror(square) if rng.random() < 0.5 else square

    def _draw(self, rng: np.random.Generator) -> Image.Image:
        while len(self.skipped) < len(self.paths):
            path = self.paths[rng.integers(len(self.paths))]
            try:
                return self._read(path)
            except UnderpaintError:
                self.skipped.add(path)
        raise UnderpaintError(f"{self.folder}: none of its pictures can be read")

    def _reduced(self, path: Path) -> Image.Image:
        picture = Image.fromarray(flatten(read_picture(path)))
        if min(picture.size) <= self.side:
            return picture
        return ImageOps.cover(picture, (self.side, self.side), Image.Resampling.LANCZOS)


class Pool:
    """A window that slides over costly, numbered items, so that each serves many samples."""

    def __init__(self, make: Callable[[int], dict[str, Tensor]], size: int, reuse: int) -> None:
        self.make, self.size, self.reuse = make, size, reuse
        self._kept: dict[int, tuple[int, dict[str, Tensor]]] = {}

    def item(self, number: int) -> dict[str, Tensor]:
        slot = number % self.size
        if slot not in self._kept or self._kept[slot][0] != number:
            self._kept[slot] = number, self.make(number)
        return self._kept[slot][1]

    def draw(self, sample: int, rng: np.random.Generator) -> dict[str, Tensor]:
        return self.item(sample // self.reuse + int(rng.integers(self.size)))


def to_tensor(pictures: Sequence[Image.Image | Pixels], device: torch.device) -> Tensor:
    """RGB in [0, 1] as (N, 3, H, W), channels last in memory."""
    return torch.from_numpy(np.array(pictures)).to(device).permute(0, 3, 1, 2) / 255
