"""A painting beyond the size of its style's own pixels, which is still crisp at 100%."""

import math
from itertools import product

import cv2
import numpy as np

from underpaint.media.arrays import Pixels
from underpaint.media.parallel import in_parallel
from underpaint.render.brushwork.atlas import Atlas
from underpaint.render.brushwork.field import Field
from underpaint.render.brushwork.filters import Size, remap, turn_by

TILE = 192, 2048  # rows and columns at a time, within the processor's cache
STEEPEN = 1.3  # for each doubling of the size
BRISTLES = 0.6  # for each doubling too


def enlarged(painting: Pixels, field: Field, atlas: Atlas, size: Size) -> Pixels:
    """Enlarge a painting of this field, steepen its edges, and give its strokes bristle marks."""
    zoom = math.sqrt(math.prod(size) / painting[..., 0].size)
    soft = cv2.resize(painting, size, interpolation=cv2.INTER_CUBIC)
    result, doublings = np.empty_like(soft), math.log2(zoom)
    reach, gain = min(math.ceil(zoom), 16), STEEPEN * min(doublings, 1.4)
    bristles = Bristles(field, atlas, size, BRISTLES * min(doublings, 2.5))
    window = np.ones((2 * math.ceil(reach * 0.6) + 1,) * 2, np.uint8)

    def finish(corner: tuple[int, int]) -> None:
        top, left = corner
        rows, columns = slice(top, top + TILE[0]), slice(left, left + TILE[1])
        above, before = min(top, 2 * reach), min(left, 2 * reach)
        seen = soft[top - above : rows.stop + 2 * reach, left - before : columns.stop + 2 * reach]
        steep = cv2.addWeighted(seen, 1 + gain, cv2.blur(seen, (2 * reach + 1,) * 2), -gain, 0)
        # Kept within its neighbours' range, a sharpened edge is a step with no halo.
        steep = cv2.min(cv2.max(steep, cv2.erode(seen, window)), cv2.dilate(seen, window))
        kept = steep[above : above + TILE[0], before : before + TILE[1]]
        result[rows, columns] = cv2.addWeighted(kept, 1, bristles(rows, columns), 1, -128)

    in_parallel(finish, product(range(0, size[1], TILE[0]), range(0, size[0], TILE[1])))
    return result


class Bristles:
    """The finest texture round each patch's source, laid again at the scale of the pixels.

    So it is the stroke's own texture, and runs along the stroke.
    """

    def __init__(self, field: Field, atlas: Atlas, size: Size, strength: float) -> None:
        grey = cv2.cvtColor(atlas.image, cv2.COLOR_RGB2GRAY)
        fine = grey - cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.2)
        limit = 1.5 * np.median(abs(fine[::4, ::4])) + 1.5  # an outline is no texture
        self._texture = (128.5 + strength * limit * np.tanh(fine / limit)).astype(np.uint8)
        # Neighbours often share a source, and would repeat each other without a scatter.
        angles = np.random.default_rng(0).uniform(0, 7, field.source.shape).astype(np.float32)
        self._source = (field.source + 4 * turn_by(angles)) * np.float32(atlas.scale)
        self._turn = field.turn * np.float32(0.7)
        self._axes = []
        for pixels, side in zip(size, field.size, strict=True):
            pitch = field.spacing * pixels / side
            nodes = (np.arange(pixels) / pitch).round()
            self._axes.append((nodes.astype(int), (np.arange(pixels) - nodes * pitch).astype("f4")))

    def __call__(self, rows: slice, columns: slice) -> Pixels:
        """(H, W, 3) round 128, for this part of the result."""
        (across, right), (down, below) = (
            (nodes[part], offsets[part])
            for (nodes, offsets), part in zip(self._axes, (columns, rows), strict=True)
        )
        source, turn = (
            x[down[0] : down[-1] + 1].take(across, 1) for x in (self._source, self._turn)
        )
        indices = (turn * np.complex64(1j)).take(down - down[0], 0)
        indices.view(np.float32)[:] *= below[:, None]
        indices += (source + turn * right).take(down - down[0], 0)
        return cv2.cvtColor(remap(self._texture, indices, cv2.INTER_LINEAR), cv2.COLOR_GRAY2RGB)
