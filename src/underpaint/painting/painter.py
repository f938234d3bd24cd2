"""Painting one picture or frame, with every control."""

from collections.abc import Sequence

import numpy as np

from underpaint.media.arrays import Pixels, resize, size_of
from underpaint.painting import views
from underpaint.painting.alpha import join_alpha, split_alpha
from underpaint.painting.masks import Mask
from underpaint.painting.options import Options
from underpaint.painting.steadiness import Steadiness
from underpaint.painting.strokes import magnify, paint_natively
from underpaint.runtime.model import Model, Vector


def prepare(model: Model, options: Options, size: tuple[int, int]) -> None:
    """Do the slow part of a first `paint` for a picture of this size."""
    width, height = options.reduced(options.fitted(size))
    if options.strength and width * height <= views.AREA:
        model.prepare((width, height))


class Painter:
    """Paints everywhere with one code, or each mask's region with its own."""

    def __init__(
        self, model: Model, codes: Sequence[Vector], masks: Sequence[Mask], options: Options
    ) -> None:
        self.model, self.codes, self.masks, self.options = model, codes, masks, options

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
        reduced = resize(photo, self.options.reduced(size_of(photo)))
        regions: Sequence[Pixels | None] = masks if masks else (None,)
        ready: list[Pixels] = []

        def survey() -> Vector:
            view, brushes = views.enliven(views.sample(reduced)), []
            for code, mask in zip(self.codes, regions, strict=True):
                painting, brush = self.model.survey(view, _weight(reduced, mask, alpha), code)
                brushes.append(brush)
                if view is reduced and not steadiness:
                    ready.append(painting)
            return np.stack(brushes)

        brushes = steadiness.brushes(reduced, survey) if steadiness else survey()
        paintings = ready or (paint_natively(self.model, reduced, brush) for brush in brushes)
        if steadiness:
            paintings = (steadiness.settle(reduced, one, i) for i, one in enumerate(paintings))
        layers = (self._finish(photo, *pair) for pair in zip(paintings, brushes, strict=True))
        if not masks:
            return join_alpha(next(layers), alpha)
        from underpaint.painting.blending import lay

        canvas = photo.copy()
        for i, layer in enumerate(layers):
            lay(canvas, layer, masks[i], masks[:i] + masks[i + 1 :], i)
        return join_alpha(canvas, alpha)

    def _finish(self, photo: Pixels, painting: Pixels, brush: Vector) -> Pixels:
        if painting.shape != photo.shape:
            coarse, painting = painting, paint_natively(self.model, photo, brush)
            magnify(coarse, painting)
        if not self.options.replaces_pixels:
            from underpaint.painting import blending  # OpenCV is slow to import

            if self.options.keep_colors:
                blending.keep_colours(painting, photo)
            if self.options.strength < 1:
                blending.weaken(painting, photo, self.options.strength)
        return painting


def _weight(pixels: Pixels, *layers: Pixels | None) -> Pixels:
    """How much each pixel of their sample counts: what is hidden or not painted does not."""
    weight = views.sample(np.broadcast_to(np.uint8(255), pixels.shape[:2]))
    for layer in layers:
        if layer is not None:
            weight = np.minimum(weight, views.sample(resize(layer, size_of(pixels))))
    return weight
