"""Laying paint over the photo. Each function changes its first argument, a strip at a time."""

import cv2
import numpy as np

from underpaint.media.arrays import Pixels, strips
from underpaint.media.parallel import in_parallel

LUMA = np.array([[0.299, 0.587, 0.114]] * 3)


def keep_colours(painting: Pixels, photo: Pixels) -> None:
    """Leave the painting its lightness, and give it the photo's chroma."""

    def keep(rows: slice) -> None:
        given = photo[rows].astype(np.float32)
        lightened = given + cv2.transform(painting[rows] - given, LUMA)
        painting[rows] = lightened.round().clip(0, np.iinfo(photo.dtype).max)

    in_parallel(keep, strips(photo))


def weaken(painting: Pixels, photo: Pixels, strength: float) -> None:
    """Mix the painting with the photo; at a `strength` of 0 only the photo is left."""
    for rows in strips(photo):
        painting[rows] = cv2.addWeighted(painting[rows], strength, photo[rows], 1 - strength, 0)


def lay(canvas: Pixels, painting: Pixels, mask: Pixels, others: list[Pixels], laid: int) -> None:
    """Mix in one region's painting, once the first `laid` of the `others`' masks have been.

    Where masks sum to less than white the photo shows through; where to more, they share.
    """

    def mix(rows: slice) -> None:
        new, *rest = (m[rows].astype(np.float32) for m in (mask, *others))
        old = sum(rest[:laid], np.maximum(255 - sum(rest, new), 0)) + np.float32(1e-4)
        if canvas.dtype == np.uint8:
            canvas[rows] = cv2.blendLinear(painting[rows], canvas[rows], new, old)
        else:  # OpenCV blends no 16 bits
            above, below = (x[rows].astype(np.float32) for x in (painting, canvas))
            canvas[rows] = (below + (above - below) * (new / (new + old))[..., None]).round()

    in_parallel(mix, strips(canvas))
