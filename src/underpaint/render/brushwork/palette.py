"""Colour transfer: a smooth map in CIELAB that gives a photo a style's palette."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from underpaint.render.brushwork.filters import Floats

LIGHTNESS = 1.5  # how much more than hue it costs to change, so that light stays above dark
ROUNDS = 24
JITTER = 2  # colours nearer than this stay together, so that noise is not drawn out
BACKDROP = 0.35  # the most of the palette that one colour may take
ALIKE = 5  # the distance within which colours are one
NODES = 40  # along each axis of the table
LOW, HIGH = np.array([[-20, -110, -110], [120, 110, 110]], np.float32)


@dataclass(frozen=True)
class ColourMap:
    """A lookup table from CIELAB to CIELAB."""

    table: Floats
    """(NODES * NODES, NODES, 3): by lightness and a, then by b."""

    @classmethod
    def fit(cls, lab: Floats, weight: Floats, palette: Floats) -> Self:
        """From a picture's colours, each counting by its `weight` (H, W), to a (N, 3) palette."""
        rng, colours = np.random.default_rng(0), lab.reshape(-1, 3)
        places = rng.random(len(palette))
        total = (weight + 1e-9).cumsum(dtype=float)
        source = _without_backdrop(colours[total.searchsorted(places * total[-1])], rng)
        source += JITTER * rng.standard_normal(source.shape, np.float32)
        return cls(_tabulate(source, sliced_transport(source, palette, rng)))

    def __call__(self, lab: Floats) -> Floats:
        """Trilinear interpolation of (H, W, 3)."""
        scale = (NODES - 1) / (HIGH - LOW)
        cells = cv2.transform(lab, np.column_stack([np.diag(scale), -LOW * scale]))
        light, red, blue = cv2.split(cells.clip(0, NODES - 1.001))
        below = np.floor(light)
        darker, lighter = (
            cv2.remap(self.table, blue, red + (below + i) * NODES, cv2.INTER_LINEAR) for i in (0, 1)
        )
        return cv2.blendLinear(darker, lighter, 1 - (light - below), light - below)


def sliced_transport(source: Floats, target: Floats, rng: np.random.Generator) -> Floats:
    """Move (N, 3) colours until they are spread as the target's are (Pitié et al.)."""
    weights = np.array([[LIGHTNESS], [1], [1]], np.float32)
    moved, goal = source.T * weights, target.T * weights
    moved[0, moved[0].argsort()] = np.sort(goal[0])
    gain = goal[1:].std(1).mean() / moved[1:].std(1).mean()
    moved[1:] = (moved[1:] - moved[1:].mean(1)[:, None]) * gain + goal[1:].mean(1)[:, None]
    for axes in np.linalg.qr(rng.standard_normal((ROUNDS, 3, 3), np.float32))[0]:
        now, wanted = axes @ moved, np.empty_like(moved)
        np.put_along_axis(wanted, now.argsort(1), np.sort(axes @ goal, 1), 1)
        moved += 0.7 * axes.T @ (wanted - now)
    return (moved / weights).T


def _without_backdrop(colours: Floats, rng: np.random.Generator) -> Floats:
    """Swap the excess of a colour that fills the picture for colours of every kind.

    They take up the rest of the palette, so that an empty white picture gets only its lights.
    """
    others = colours[:256]
    distances = (colours**2).sum(1)[:, None] + (others**2).sum(1) - 2 * colours @ others.T
    share = (distances < ALIKE**2).mean(1)
    kept = rng.random(len(colours)) * share < BACKDROP * (1 - share**2 / 2)
    stand_ins = rng.normal(0, 15, colours.shape).astype(np.float32)
    stand_ins[:, 0] = rng.uniform(0, 100, len(colours))
    return np.where(kept[:, None], colours, stand_ins)


def _tabulate(source: Floats, target: Floats) -> Floats:
    """An affine map, plus what it leaves unexplained, smoothed. That fades far from any sample."""
    inputs = np.column_stack([source, np.ones(len(source), np.float32)])
    ridge = np.diag(np.array([0, 30, 30, 0], np.float32) * len(source))
    affine = np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ target)
    cells = ((source - LOW) / (HIGH - LOW) * (NODES - 1)).round().clip(0, NODES - 1).astype(int)
    sums: Floats = np.zeros((4, NODES, NODES, NODES), np.float32)
    residuals = np.column_stack([target - inputs @ affine, inputs[:, 3]])
    np.add.at(np.moveaxis(sums, 0, -1), tuple(cells.T), residuals)
    sums = _smoothed(sums, 0.7) + 0.05 * _smoothed(sums, 2.5)
    nodes = np.indices((NODES,) * 3, np.float32).reshape(3, -1).T / (NODES - 1) * (HIGH - LOW) + LOW
    table = nodes @ affine[:3] + affine[3] + (sums[:3] / (sums[3] + 1e-4)).reshape(3, -1).T
    return np.ascontiguousarray(table, np.float32).reshape(NODES * NODES, NODES, 3)


def _smoothed(grids: Floats, sigma: float) -> Floats:
    """A Gaussian blur along the last three axes."""
    steps = np.arange(NODES, dtype=np.float32)
    kernel = np.exp(-0.5 * ((steps[:, None] - steps) / sigma) ** 2) / sigma
    kernel[kernel < 1e-6] = 0  # denormal numbers are slow
    grids = kernel @ (grids @ kernel)
    return (kernel @ grids.reshape(4, NODES, -1)).reshape(grids.shape)
