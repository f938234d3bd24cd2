"""Small faces, painted again with a finer brush. Ordinary strokes are as wide as their eyes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from underpaint.media.arrays import Pixels, scaled, size_of
from underpaint.render.brushwork.atlas import CANVAS_AREA
from underpaint.render.brushwork.filters import Floats, Size, resized
from underpaint.render.brushwork.finishing import lay
from underpaint.render.brushwork.synthesis import synthesise
from underpaint.render.brushwork.underpainting import Manner, oval, underpaint
from underpaint.render.faces import Face
from underpaint.render.renderer import Canvas

HEIGHT = 110  # canvas pixels that a face needs
MIN_ZOOM, MAX_ZOOM = 1.25, 2.6
BUDGET = 0.4  # of the canvas's area, for all faces together
MAX_FACES = 24  # that are repainted; the rest keep only the care of the first painting
LEVELS = range(3)
REACH = 1.5  # of a face's box, for what is repainted


@dataclass(frozen=True)
class Portrait:
    """A face that is painted by itself, and its place in the whole painting."""

    box: tuple[slice, slice]
    pixels: Pixels
    share: Floats

    def lay_on(self, painting: Pixels) -> None:
        under = painting[self.box]
        painting[self.box] = cv2.blendLinear(self.pixels, under, self.share, 1 - self.share)


def portraits(canvas: Canvas, faces: Sequence[Face], manner: Manner, size: Size) -> list[Portrait]:
    """Of the faces that need one, for a painting of this size."""
    view, faces, found = size_of(canvas.view), faces[:MAX_FACES], []
    zooms = np.array([min(HEIGHT / (face.height * view[1]), MAX_ZOOM) for face in faces])
    areas = np.array([face.width * face.height for face in faces]) * REACH**2 * math.prod(view)
    needed = (areas * zooms**2)[zooms >= MIN_ZOOM].sum()
    zooms *= min(math.sqrt(BUDGET * CANVAS_AREA / (needed + 1)), 1)
    for face, zoom in zip(faces, zooms.tolist(), strict=True):
        box, own = _box(face, size)
        part = box[1].stop - box[1].start, box[0].stop - box[0].start
        if zoom < MIN_ZOOM or min(part) < 8:
            continue
        ratio = len(canvas.photo) / size[1]
        crop = canvas.photo[
            tuple(slice(round(x.start * ratio), round(x.stop * ratio)) for x in box)
        ]
        width, height = scaled(part, zoom * view[0] / size[0])
        study = underpaint(resized(crop, (max(width, 24), max(height, 24))), [own], manner)
        found.append(Portrait(box, lay(synthesise(study, LEVELS), study, part), oval(own, part)))
    return found


def _box(face: Face, size: Size) -> tuple[tuple[slice, slice], Face]:
    """The rows and columns round a face, and the face as it lies within them."""
    centre, sides = np.array([[face.x, face.y], [face.width, face.height]]) * size
    start, stop = ((centre + x * REACH * sides).clip(0, size).round() for x in (-0.5, 0.5))
    span = np.maximum(stop - start, 1)
    x, y, width, height = (np.stack([centre - start, sides]) / span).ravel().tolist()
    own = Face(x, y, width, height, face.confidence)
    return np.s_[int(start[1]) : int(stop[1]), int(start[0]) : int(stop[0])], own
