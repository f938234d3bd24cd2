"""Cutting a large picture into tiles that overlap, so that memory stays bounded."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from underpaint.media.arrays import Pixels
from underpaint.models.manifest import Manifest
from underpaint.render.renderer import Window

AREA = 2_200_000  # pixels in a tile; a 1080p frame is one


@dataclass(frozen=True)
class Tile:
    seen: Window
    """What is worked on, in the picture."""
    kept: Window
    """The part that is far enough from the cut edges, in the picture."""
    inner: Window
    """The same part, within `seen`."""


def tiled(function: Callable[..., Pixels], manifest: Manifest, *pictures: Pixels) -> Pixels:
    """Apply a model's local function to pictures of one size, a tile at a time. Gives uint8 RGB."""
    parts = list(tiles(pictures[0].shape, manifest.stride, manifest.margin))
    if len(parts) == 1:
        return function(*pictures)
    result = np.empty(pictures[0].shape, np.uint8)
    for tile in parts:
        result[tile.kept] = function(*(x[tile.seen] for x in pictures))[tile.inner]
    return result


def tile_size(size: tuple[int, int], manifest: Manifest) -> tuple[int, int]:
    """The width and height of the tiles of a picture of this size."""
    rows, columns = next(tiles(size[::-1], manifest.stride, manifest.margin)).seen
    return columns.stop, rows.stop


def tiles(shape: tuple[int, ...], stride: int, margin: int) -> Iterator[Tile]:
    """The tiles of an array. Each starts on a multiple of `stride`; once padded, all are alike."""
    height, width = shape[:2]
    if height * width <= AREA:
        longest = max(height, width)
    else:
        longest = max(math.isqrt(AREA), AREA // min(height, width))
    for down, across in product(
        *(_spans(side, longest, stride, margin) for side in (height, width))
    ):
        yield Tile(*zip(down, across, strict=True))


def _spans(side: int, longest: int, stride: int, margin: int) -> list[tuple[slice, slice, slice]]:
    """Along one axis, each tile's seen, kept and inner range."""
    if side <= longest:
        return [(slice(0, side),) * 3]
    count = math.ceil((side - 2 * margin) / (longest - 2 * margin))
    step = math.ceil((side - 2 * margin) / count / stride) * stride
    length, spans = step + 2 * margin, []
    for i in range(count):
        start = min(i * step, math.ceil(side / stride) * stride - length)
        first = i * step + margin if i else 0
        last = (i + 1) * step + margin if i + 1 < count else side
        spans.append(
            (slice(start, start + length), slice(first, last), slice(first - start, last - start))
        )
    return spans
