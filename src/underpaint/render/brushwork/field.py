"""The nearest-neighbour field: which patch of the style lies where, and the picture that makes."""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels
from underpaint.media.parallel import in_parallel
from underpaint.render.brushwork.filters import Floats, Places, Size, look_up, remap

BAND = 60_000  # pixels that are voted at a time, within the processor's cache
PRECEDENCE = np.exp(np.arange(256, dtype=np.float32) / 32)  # the weight of paint by its height


def grid(size: Size, spacing: float) -> Places:
    """Nodes from the top left corner to the far edges of a picture, or just beyond."""
    columns, rows = (np.arange(math.ceil(side / spacing) + 1) * spacing for side in size)
    return (columns + 1j * rows[:, None]).astype(np.complex64)


@dataclass(frozen=True)
class Field:
    """A patch for each node of a `grid` over the canvas.

    The canvas at `node + offset` shows the atlas at `source + turn * offset`.
    """

    source: Places
    """(rows, columns) of places in the atlas."""
    turn: Places
    """(rows, columns) of unit numbers."""
    size: Size
    """Of the canvas."""
    spacing: float

    def at(self, places: Places, spacing: float, scatter: Places | float = 0) -> Self:
        """The field whose nodes show what this one shows at `places`.

        Each takes the patch that is nearest after `scatter`, so that borders need not be straight.
        """
        cells = (places / self.spacing + scatter + (0.5 + 0.5j)).astype(np.complex64)
        source, turn, node = (
            look_up(x, cells) for x in (self.source, self.turn, grid(self.size, self.spacing))
        )
        return type(self)(source + turn * (places - node), turn, self.size, spacing)

    def where(self, chosen: NDArray[np.bool_], other: Self) -> Self:
        """Its own patches at the chosen nodes, and the other's at the rest."""
        source = np.where(chosen, self.source, other.source)
        return replace(self, source=source, turn=np.where(chosen, self.turn, other.turn))

    def vote(self, atlas: Pixels, scale: float, size: Size, sharpness: float = 1) -> Pixels:
        """The canvas at `size`, from an atlas with `scale` pixels for each canvas pixel.

        Four patches overlap at each place. Above a `sharpness` of 1, the nearest counts for more.
        A fourth channel is relief: higher paint covers lower, so that seams follow the strokes.
        """
        source = self.source * np.float32(scale) - np.complex64(0.5 + 0.5j)
        turn = self.turn * np.float32(scale)
        columns, rows = (self._axis(axis, size[axis], sharpness) for axis in (0, 1))
        lines = [
            (source.take(node, 1) + (step := turn.take(node, 1)) * offset, step * np.complex64(1j))
            for node, offset, _ in columns
        ]
        result, height = np.empty((*size[::-1], *atlas.shape[2:]), np.uint8), BAND // size[0] + 1
        has_relief = atlas.shape[2:] == (4,)
        across = [np.tile(weight, (height, 1)) for *_, weight in columns]

        def vote_band(top: int) -> None:
            band, halves, weights = slice(top, top + height), [], []
            for node, offset, weight in rows:
                pair = []
                for start, step in lines:
                    indices = step.take(node[band], 0)
                    indices.view(np.float32)[:] *= offset[band, None]
                    indices += start.take(node[band], 0)
                    pair.append(remap(atlas, indices, cv2.INTER_LINEAR))
                left, right = (x[: len(indices)] for x in across)
                if has_relief:
                    left = left * cv2.LUT(cv2.extractChannel(pair[0], 3), PRECEDENCE)
                    right = right * cv2.LUT(cv2.extractChannel(pair[1], 3), PRECEDENCE)
                halves.append(cv2.blendLinear(*pair, left, right))
                weights.append(weight[band, None] * (left + right))
            result[band] = cv2.blendLinear(*halves, *weights)

        in_parallel(vote_band, range(0, size[1], height))
        return cv2.cvtColor(result, cv2.COLOR_RGBA2RGB) if has_relief else result

    def _axis(
        self, axis: int, pixels: int, sharpness: float
    ) -> list[tuple[NDArray[np.intp], Floats, Floats]]:
        """For the nodes before and after each pixel: their number, its offset, and their weight."""
        place = (np.arange(pixels) + 0.5) * self.size[axis] / pixels / self.spacing
        before = place.astype(np.intp)
        past = (place - before).astype(np.float32)
        return [
            (before, past * self.spacing, (1 - past) ** sharpness),
            (before + 1, (past - 1) * self.spacing, past**sharpness),
        ]
