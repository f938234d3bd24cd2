"""A look as a 3D lookup table: its own, or the smooth one that comes nearest to it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels
from underpaint.media.atomic import atomic
from underpaint.media.cube import SUFFIX, Table, cube_text, lattice
from underpaint.media.pictures import Source, read_picture
from underpaint.media.saving import Picture
from underpaint.render.grading.grade import NODES
from underpaint.render.tables import look_up
lazy from underpaint.watermark.wiping import wipe

Colours = NDArray[np.float64]  # (n, 3) in [0, 1]

BUMPS = 7  # along each axis of the colour cube
STIFFNESS = 4e-4  # holds bumps at 0, and the linear part at the identity, where colours are few
SAMPLES = 60_000  # pixels of each picture


@dataclass(frozen=True, eq=False)
class Lut:
    """From sRGB to sRGB, which is also how editors show BT.709 video."""

    table: Table
    """(33, 33, 33, 3) in [0, 1], indexed by blue, green and red."""
    error: float
    """Its mean distance from the full result that it was made from, in levels of 255."""

    @classmethod
    def of(cls, paint: Callable[[Pixels], Pixels], samples: Pixels) -> Self:
        """The table of a look that depends on colour alone, read off by painting its nodes."""
        nodes = (lattice(NODES) * 65535).round().astype(np.uint16)
        painted = paint(nodes.reshape(-1, NODES, 3)).reshape(nodes.shape)
        table = (painted / 65535).astype(np.float32)
        return cls(table, _error(table, samples))

    @classmethod
    def fit(cls, samples: Pixels) -> Self:
        """The ridge regression of colours after on colours before, from `sample`s of pictures."""
        before, after = np.split(samples, 2, axis=1)
        _, cells, counts = np.unique(
            (before // 8) @ np.array([1, 32, 1024]), return_inverse=True, return_counts=True
        )
        inputs, outputs = (
            np.stack([np.bincount(cells, channel) for channel in x.T], 1) / counts[:, None] / 255
            for x in (before, after)
        )
        basis = _basis(inputs)
        weighted = basis.T * counts / counts.sum()
        ridge = np.diag([0] + [STIFFNESS] * (basis.shape[1] - 1))
        change = np.linalg.solve(weighted @ basis + ridge, weighted @ (outputs - inputs))
        nodes = lattice(NODES).reshape(-1, 3).astype(float)
        table = (nodes + _basis(nodes) @ change).clip(0, 1).astype(np.float32)
        table = table.reshape(NODES, NODES, NODES, 3)
        return cls(table, _error(table, samples))

    def __call__(self, picture: Source) -> Picture:
        """The picture through the table, interpolated trilinearly."""
        pixels = wipe(read_picture(picture))
        return Picture(np.dstack([look_up(self.table, pixels[..., :3]), pixels[..., 3:]]))

    def text(self) -> str:
        """The table in the .cube format."""
        return cube_text(self.table)

    def save(self, path: str | os.PathLike[str]) -> None:
        check_name(Path(path))
        with atomic(Path(path)) as draft:
            draft.write_text(self.text(), newline="\n")


def check_name(path: Path) -> None:
    if path.suffix.lower() != SUFFIX:
        raise UnderpaintError(f"{path}: the name of a LUT ends in {SUFFIX}")


def sample(photo: Pixels, result: Pixels) -> Pixels:
    """Some visible pixels, as rows of (n, 6): the colour before, and after."""
    rng = np.random.default_rng(0)
    places = tuple(rng.integers(side, size=SAMPLES) for side in photo.shape[:2])
    before, after = photo[places], result[places]
    return np.hstack([before[:, :3], after[:, :3]])[before[:, 3:].all(1)]


def _basis(colours: Colours) -> Colours:
    """A constant, the colour itself, and Gaussian bumps, which fade far from any sample."""
    red, green, blue = np.exp(-0.5 * (colours.T[..., None] * (BUMPS - 1) - np.arange(BUMPS)) ** 2)
    bumps = np.einsum("ni,nj,nk->nijk", red, green, blue).reshape(len(colours), -1)
    return np.hstack([np.ones((len(colours), 1)), colours, bumps])


def _error(table: Table, samples: Pixels) -> float:
    before, after = np.split(samples[None], 2, axis=2)
    return float(np.abs(look_up(table, before) - after.astype(np.int16)).mean())
