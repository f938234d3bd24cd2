"""Cutting a large picture into tiles that overlap, so that memory stays bounded."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from underpaint.media.arrays import Pixels
from underpaint.runtime.model import Card

AREA = 2_200_000  # pixels in a tile; a 1080p frame is one

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Tile:
    seen: Window
    """What is worked on, in the picture."""
    kept: Window
    """The part that is far enough from the cut edges, in the picture."""
    inner: Window
    """The same part, within `seen`."""


def tiled(function: Callable[..., Pixels], card: Card, *pictures: Pixels) -> Pixels:
    """What a model's local function makes of pictures of one size."""
    parts = list(tiles(pictures[0].shape, card.stride, card.margin))
    if len(parts) == 1:
        return function(*pictures)
    result = np.empty(pictures[0].shape, np.uint8)
    for tile in parts:
        result[tile.kept] = function(*(x[tile.seen] for x in pictures))[tile.inner]
    return result


def tiles(shape: tuple[int, ...], stride: int, margin: int) -> Iterator[Tile]:
    """They start on multiples of `stride`, and are of one size once padded to such a multiple."""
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
