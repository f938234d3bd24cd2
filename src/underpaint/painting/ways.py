"""The two ways from what a network makes of a view to a result at full size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, resize, size_of
from underpaint.painting import maps
from underpaint.painting.memory import Memory
from underpaint.painting.options import Options
from underpaint.painting.strokes import magnify, paint_frames, paint_still
from underpaint.runtime.model import Model, Vector

REPAINT_AREA = 2_300_000  # pixels; auto strokes never need more

Repaint = Callable[[Pixels, Pixels], Pixels]  # from a photo and the network's painting of it


@dataclass(frozen=True)
class Canvas:
    """One picture or frame, at the size of its result."""

    photo: Pixels
    alpha: Pixels | None
    masks: Sequence[Pixels]
    view: Pixels
    """What the network sees."""


@dataclass(frozen=True)
class Strokes:
    """The network paints pixels, at the size of the strokes."""

    model: Model
    options: Options
    repaint: Repaint | None = None

    def view_size(self, size: tuple[int, int]) -> tuple[int, int]:
        return self.options.reduced(size)

    def view(self, photo: Pixels) -> Pixels:
        view = resize(photo, self.view_size(size_of(photo)))
        if self.repaint and view[..., 0].size > REPAINT_AREA:
            raise UnderpaintError(
                "this method takes at most 2.3 megapixels of strokes; see --stroke"
            )
        return view

    def still(self, canvas: Canvas, coarse: Pixels, brush: Vector) -> Pixels:
        coarse = self.repaint(canvas.view, coarse) if self.repaint else coarse
        if coarse.shape == canvas.photo.shape:
            return coarse
        return magnify(coarse, paint_still(self.model, canvas.photo, brush))

    def frame(
        self, canvas: Canvas, coarse: Pixels, brush: Vector, memory: Memory, layer: int
    ) -> Pixels:
        coarse = memory.settle(canvas.view, coarse, layer)
        if coarse.shape == canvas.photo.shape:
            return coarse
        return magnify(coarse, *paint_frames(self.model, [canvas.photo], [brush]))


@dataclass(frozen=True)
class Grading:
    """The network gives colour maps, which the photo goes through."""

    options: Options

    def view_size(self, size: tuple[int, int]) -> tuple[int, int]:
        return maps.view_size(size, self.options)

    def view(self, photo: Pixels) -> Pixels:
        return maps.view(photo, self.view_size(size_of(photo)))

    def still(self, canvas: Canvas, found: Any, *_: object) -> Pixels:
        return maps.apply(found, canvas.photo)

    def frame(self, canvas: Canvas, found: Any, *_: object) -> Pixels:
        return maps.apply(maps.hush(found, canvas.view), canvas.photo)


def way_of(model: Model, options: Options, repaint: Repaint | None = None) -> Strokes | Grading:
    return Grading(options) if model.card.maps else Strokes(model, options, repaint)
