"""Painting one picture or frame, with every control."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, resize, size_of, to_eight_bits
from underpaint.painting import maps, views
from underpaint.painting.alpha import join_alpha, split_alpha
from underpaint.painting.masks import Mask
from underpaint.painting.options import Options
from underpaint.painting.steadiness import Steadiness
from underpaint.painting.strokes import magnify, paint_natively
from underpaint.runtime.model import Model, Vector

CLIP_BOOST = 1 / 3
REPAINT_AREA = 2_300_000  # pixels; auto strokes never need more

Region = tuple[Pixels | None, Pixels | None]  # a mask, and the alpha
Repaint = Callable[[Pixels, Pixels], Pixels]  # from a photo and the network's painting of it


def prepare(model: Model, options: Options, size: tuple[int, int]) -> None:
    """Do the slow part of a first `paint` for a picture of this size."""
    size = options.fitted(size)
    width, height = maps.view_size(size, options) if model.card.maps else options.reduced(size)
    if options.strength and width * height <= views.AREA:
        model.prepare((width, height))


class Painter:
    """Paints everywhere with one code, or each mask's region with its own."""

    def __init__(
        self,
        model: Model,
        codes: Sequence[Vector],
        masks: Sequence[Mask],
        options: Options,
        repaint: Repaint | None = None,
    ) -> None:
        self.model, self.codes, self.masks, self.options = model, codes, masks, options
        self.repaint = repaint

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

    def paint(self, pixels: Pixels, steadiness: Steadiness | None = None) -> Pixels:
        """A new array. Frames of one clip share a `steadiness`."""
        pixels = self.fit(pixels)
        masks = [mask.fit(size_of(pixels)) for mask in self.masks]
        if self.options.strength == 0:
            return pixels.copy()
        photo, alpha = split_alpha(pixels)
        visible = None if alpha is None else to_eight_bits(alpha)
        regions: list[Region] = [(mask, visible) for mask in masks] or [(None, visible)]
        way = self._graded if self.model.card.maps else self._painted
        layers = (self._blend(photo, layer) for layer in way(photo, regions, steadiness))
        if not masks:
            return join_alpha(next(layers), alpha)
        from underpaint.painting.blending import lay

        canvas = photo.copy()
        for i, layer in enumerate(layers):
            lay(canvas, layer, masks[i], masks[:i] + masks[i + 1 :], i)
        return join_alpha(canvas, alpha)

    def _graded(
        self, photo: Pixels, regions: Sequence[Region], steadiness: Steadiness | None
    ) -> Iterator[Pixels]:
        view = maps.view(photo, maps.view_size(size_of(photo), self.options))
        for found, _ in self._results(view, regions, steadiness):
            yield maps.apply(maps.hush(found, view) if steadiness else found, photo)

    def _painted(
        self, photo: Pixels, regions: Sequence[Region], steadiness: Steadiness | None
    ) -> Iterator[Pixels]:
        reduced = resize(photo, self.options.reduced(size_of(photo)))
        if self.repaint and steadiness:
            raise UnderpaintError("only the fast method paints clips; the others would flicker")
        if self.repaint and reduced[..., 0].size > REPAINT_AREA:
            raise UnderpaintError(
                "this method takes at most 2.3 megapixels of strokes; see --stroke"
            )
        for layer, (coarse, brush) in enumerate(self._results(reduced, regions, steadiness)):
            coarse = self.repaint(reduced, coarse) if self.repaint else coarse
            painting = steadiness.settle(reduced, coarse, layer) if steadiness else coarse
            if painting.shape != photo.shape:
                coarse, painting = painting, paint_natively(self.model, photo, brush)
                magnify(coarse, painting)
            yield painting

    def _results(
        self, pixels: Pixels, regions: Sequence[Region], steadiness: Steadiness | None
    ) -> Iterable[tuple[Any, Vector]]:
        """What the network makes of these pixels for each region, and the brush that it used."""
        ready = []

        def survey() -> Vector:
            view, brushes = views.enliven(views.sample(pixels)), []
            for code, region in zip(self.codes, regions, strict=True):
                result, brush = self.model.survey(view, _weight(pixels, region), code)
                brushes.append(brush)
                if view is pixels and not steadiness:
                    ready.append((result, brush))
            stacked = np.stack(brushes)
            if steadiness:  # local contrast brings out noise, which flickers
                boosts = stacked[:, : self.model.card.boosts]
                boosts[boosts > 0] *= CLIP_BOOST
            return stacked

        dims = self.model.card.maps
        brushes = steadiness.brushes(pixels, survey, dims) if steadiness else survey()
        return ready or ((paint_natively(self.model, pixels, brush), brush) for brush in brushes)

    def _blend(self, photo: Pixels, painting: Pixels) -> Pixels:
        if not self.options.replaces_pixels:
            from underpaint.painting import blending  # OpenCV is slow to import

            if self.options.keep_colors:
                blending.keep_colours(painting, photo)
            if self.options.strength < 1:
                blending.weaken(painting, photo, self.options.strength)
        return painting


def _weight(pixels: Pixels, region: Region) -> Pixels:
    """How much each pixel of their sample counts: what is hidden or not painted does not."""
    weight = views.sample(np.broadcast_to(np.uint8(255), pixels.shape[:2]))
    for layer in region:
        if layer is not None:
            weight = np.minimum(weight, views.sample(resize(layer, size_of(pixels))))
    return weight
