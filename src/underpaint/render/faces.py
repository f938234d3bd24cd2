"""Face detection, with the small network in models/faces.

The network knows faces of about 8 to 70 pixels. So the picture is laid on one canvas at several
sizes, and the canvas never changes its own size, so that the network is compiled only once.
"""

import functools
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint.engines.openvino import Graph
from underpaint.media.arrays import Pixels, flatten, resize, scaled, size_of, to_eight_bits

NETWORK = Path(__file__).parent.parent / "models" / "faces" / "faces.onnx"
SIDE = 576  # of the canvas
GREY = (124, 116, 104)  # ImageNet's mean, which is zero to the network
GAP = 16  # between the levels of the pyramid
SCALES = (1 / 3, 1 / 6, 1 / 12)  # of the smaller levels, against the first
STRIDE = 8  # pixels from one cell of the network's output to the next
THRESHOLD = 0.46  # low, as a miss ruins a face and a false find only calms a spot
LARGE, SURCHARGE = (
    0.3,
    0.33,
)  # but a large spot matters: up to this size, the threshold rises so far

remembered = ContextVar[dict[tuple[Path, int], Any]]("remembered")
"""Threads that set this to one dict run the network only once for each picture."""


@dataclass(frozen=True)
class Face:
    """The box from brow to chin, as fractions of the picture's width and height.

    The centre lies in the picture, but the box may reach beyond it.
    """

    x: float
    y: float
    width: float
    height: float
    confidence: float
    """From 0 to 1."""


@dataclass(frozen=True)
class _Level:
    """One size of the picture, and the place of its top left corner on the canvas."""

    pixels: Pixels
    left: int = 0
    top: int = 0


def find_faces(photo: Pixels, threshold: float = THRESHOLD, network: Path = NETWORK) -> list[Face]:
    """The faces in a picture of any size, surest first, whose confidence reaches `threshold`.

    It finds those from about 2% of the longer side to the whole frame. Large ones need up to 0.33
    more confidence. Threads may call it at once.
    """
    levels = list(_pyramid(photo))
    canvas = np.full((SIDE, SIDE, 3), GREY, np.uint8)
    for level in levels:
        width, height = size_of(level.pixels)
        canvas[level.top : level.top + height, level.left : level.left + width] = level.pixels
    memory = remembered.get({})
    if (maps := memory.get(key := (network, hash(canvas.tobytes())))) is None:
        maps = memory[key] = _graph(network)(canvas[None])[0]
    boxes, confidence = _peaks(maps[0], threshold)
    found = []
    for level in levels:
        fractions = (boxes - [level.left, level.top, 0, 0]) / (size_of(level.pixels) * 2)
        inside = ((fractions[:, :2] >= 0) & (fractions[:, :2] <= 1)).all(1)
        found += [Face(*row) for row in np.column_stack([fractions, confidence])[inside].tolist()]
    return _without_repeats([x for x in found if x.confidence >= threshold + _surcharge(x)])


def prepare() -> None:
    """Compile the network now, which a spare thread can do ahead of the first `find_faces`."""
    _graph(NETWORK).prepare((SIDE, SIDE))


def overlap(a: Face, b: Face) -> float:
    """The intersection over union of two boxes."""
    across = min(a.width, b.width, (a.width + b.width) / 2 - abs(a.x - b.x))
    down = min(a.height, b.height, (a.height + b.height) / 2 - abs(a.y - b.y))
    shared = max(across, 0) * max(down, 0)
    return shared / (a.width * a.height + b.width * b.height - shared)


@functools.cache
def _graph(network: Path) -> Graph:
    return Graph(network)


def _pyramid(photo: Pixels) -> Iterator[_Level]:
    """The picture as large as fits, then the smaller levels in a row along its longer side."""
    width, height = size = size_of(photo)
    fit = min(SIDE / max(size), (SIDE - GAP - 1) / (1 + SCALES[0]) / min(size))
    first = flatten(to_eight_bits(resize(photo, scaled(size, fit))))
    yield _Level(first)
    along, beside = 0, min(size_of(first)) + GAP
    for scale in SCALES:
        pixels = resize(first, scaled(size, fit * scale))
        yield _Level(pixels, along, beside) if width >= height else _Level(pixels, beside, along)
        along += max(size_of(pixels)) + GAP


def _peaks(maps: NDArray[Any], threshold: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """The heat map's local maxima: (N, 4) centres and sizes in pixels, and (N,) confidences."""
    heat = 1 / (1 + np.exp(-maps[0].astype(np.float64)))
    peak, padded, cells = heat >= threshold, np.pad(heat, 1), len(heat)
    for down, across in product(range(3), repeat=2):
        peak &= heat >= padded[down : down + cells, across : across + cells]
    rows, columns = peak.nonzero()
    centres = np.stack([columns, rows]) + 0.5 + maps[1:3, peak]
    return STRIDE * np.vstack([centres, np.exp(maps[3:, peak])]).T, heat[peak]


def _surcharge(face: Face) -> float:
    return SURCHARGE * min((face.width * face.height) ** 0.5 / LARGE, 1)


def _without_repeats(faces: list[Face]) -> list[Face]:
    """Non-maximum suppression: a face that several levels found is kept from the surest."""
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.confidence):
        if all(overlap(face, other) < 0.3 for other in kept):
            kept.append(face)
    return kept
