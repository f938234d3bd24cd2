"""Painting one picture or frame, with every control."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import zip_longest
from typing import Any

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, resize, size_of, to_eight_bits
from underpaint.painting import views
from underpaint.painting.alpha import join_alpha, split_alpha
from underpaint.painting.grain import grain
from underpaint.painting.masks import Mask
from underpaint.painting.memory import Memory
from underpaint.painting.mixing import Mix
from underpaint.painting.options import Options
from underpaint.painting.steadiness import Steadiness
from underpaint.painting.strokes import paint_frames, paint_still
from underpaint.painting.tiles import tiles
from underpaint.painting.ways import Canvas, Repaint, way_of
from underpaint.runtime.model import Model, Vector

CLIP_BOOST = 1 / 3


def prepare(model: Model, options: Options, size: tuple[int, int]) -> None:
    """Do the slow part of a first `paint` for a picture of this size."""
    size = options.fitted(size)
    view = way_of(model, options).view_size(size)
    is_surveyed_whole = math.prod(view) <= views.AREA
    if options.strength and is_surveyed_whole:
        model.prepare("survey", view)
    if options.strength and not model.card.maps and (view != size or not is_surveyed_whole):
        model.prepare("paint", _tile_size(model, size))


def prepare_frames(model: Model, options: Options, size: tuple[int, int]) -> None:
    """The same for a first `paint_frames`, but for the survey, which comes first and overlaps."""
    if options.strength:
        view = way_of(model, options).view_size(options.fitted(size))
        model.prepare(model.frame_graph, _tile_size(model, view))


def _tile_size(model: Model, size: tuple[int, int]) -> tuple[int, int]:
    rows, columns = next(tiles(size[::-1], model.card.stride, model.card.margin)).seen
    return columns.stop, rows.stop


class Painter:
    """Paints everywhere with one code, or each mask's region with its own."""

    def __init__(
        self,
        model: Model,
        mix: Mix,
        masks: Sequence[Mask],
        options: Options,
        repaint: Repaint | None = None,
    ) -> None:
        self.model, self.mix, self.masks, self.options = model, mix, masks, options
        self.repaint, self.way = repaint, way_of(model, options, repaint)
        self.codes = mix.codes(model)

    @cached_property
    def for_clips(self) -> Painter:
        return Painter(self.model.for_clips, self.mix, self.masks, self.options, self.repaint)

    @property
    def is_plain(self) -> bool:
        """Whether it is asked for no more than the network's own painting."""
        return self.replaces_pixels and isinstance(self.options.stroke, str)

    @property
    def replaces_pixels(self) -> bool:
        """Whether none of the input's own values pass to the result."""
        shows_input = self.masks or self.repaint or self.model.card.maps
        return self.options.replaces_pixels and not shows_input

    def fit(self, pixels: Pixels) -> Pixels:
        """At the size of the result."""
        return resize(pixels, self.options.fitted(size_of(pixels)))

    def paint(self, pixels: Pixels) -> Pixels:
        """A new array."""
        if self.options.strength == 0:
            return self._untouched(pixels)
        canvas = self._canvas(pixels)
        return self._compose(canvas, (self.way.still(canvas, *x) for x in self._results(canvas)))

    def paint_frames(self, frames: Sequence[Pixels], steadiness: Steadiness) -> Iterator[Pixels]:
        """The next frames of the clip that `steadiness` follows. A GPU paints them together.

        The network runs now, and the rest as each is drawn: another thread may do that, in order.
        """
        if self.options.strength == 0:
            return map(self._untouched, frames)
        if self.repaint:
            raise UnderpaintError("only the fast method paints clips; the others would flicker")
        canvases, dims = list(map(self._canvas, frames)), self.model.card.maps
        held = [steadiness.follow(c.view, partial(self._clip_brushes, c), dims) for c in canvases]
        seen = [canvas.view for canvas in canvases for _ in self.codes]
        results = deque(paint_frames(self.model, seen, [b for brushes, _ in held for b in brushes]))

        def finish(canvas: Canvas, brushes: Vector, memory: Memory) -> Pixels:
            layers = (
                self.way.frame(canvas, results.popleft(), brush, memory, layer)
                for layer, brush in enumerate(brushes)
            )
            return self._compose(canvas, layers)

        return (finish(canvas, *kept) for canvas, kept in zip(canvases, held, strict=True))

    def _untouched(self, pixels: Pixels) -> Pixels:
        self._masks(pixels := self.fit(pixels))  # one that does not fit is refused all the same
        return pixels.copy()

    def _masks(self, pixels: Pixels) -> list[Pixels]:
        return [mask.fit(size_of(pixels)) for mask in self.masks]

    def _canvas(self, pixels: Pixels) -> Canvas:
        photo, alpha = split_alpha(self.fit(pixels))
        return Canvas(photo, alpha, self._masks(photo), self.way.view(photo))

    def _results(self, canvas: Canvas) -> Iterator[tuple[Any, Vector]]:
        """What the network makes of a still's view for each region, and the brush that it used."""
        for result, brush in self._surveys(canvas, is_still=True):
            yield paint_still(self.model, canvas.view, brush) if result is None else result, brush

    def _clip_brushes(self, canvas: Canvas) -> Vector:
        brushes = np.stack([brush for _, brush in self._surveys(canvas, is_still=False)])
        boosts = brushes[:, : self.model.card.boosts]
        boosts[boosts > 0] *= CLIP_BOOST  # local contrast brings out noise, which flickers
        return brushes

    def _surveys(self, canvas: Canvas, is_still: bool) -> Iterator[tuple[Any, Vector]]:
        """Each region's result and brush. The result is None unless the view itself was seen."""
        seen = views.enliven(sample := views.sample(canvas.view))
        noise = grain(seen) if is_still else None
        visible = None if canvas.alpha is None else to_eight_bits(canvas.alpha)
        for code, mask in zip_longest(self.codes, canvas.masks):
            weight = views.without_backdrop(sample, _weight(canvas.view, mask, visible))
            result, brush = self.model.survey(seen, weight, code, noise)
            yield result if seen is canvas.view else None, brush

    def _compose(self, canvas: Canvas, paintings: Iterable[Pixels]) -> Pixels:
        layers, masks = (self._blend(canvas.photo, x) for x in paintings), canvas.masks
        if not masks:
            return join_alpha(next(layers), canvas.alpha)
        from underpaint.painting.blending import lay

        result = canvas.photo.copy()
        for i, layer in enumerate(layers):
            lay(result, layer, masks[i], [*masks[:i], *masks[i + 1 :]], i)
        return join_alpha(result, canvas.alpha)

    def _blend(self, photo: Pixels, painting: Pixels) -> Pixels:
        if not self.options.replaces_pixels:
            from underpaint.painting import blending  # OpenCV is slow to import

            if self.options.keep_colors:
                blending.keep_colours(painting, photo)
            if self.options.strength < 1:
                blending.weaken(painting, photo, self.options.strength)
        return painting


def _weight(pixels: Pixels, *region: Pixels | None) -> Pixels:
    """How much each pixel of their sample counts: what is hidden or not painted does not."""
    weight = views.sample(np.broadcast_to(np.uint8(255), pixels.shape[:2]))
    for layer in region:
        if layer is not None:
            weight = np.minimum(weight, views.sample(resize(layer, size_of(pixels))))
    return weight
