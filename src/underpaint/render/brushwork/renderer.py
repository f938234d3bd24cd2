"""The way of a picture through the brushwork method."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from underpaint.media.arrays import Pixels, scaled, size_of, to_eight_bits
from underpaint.media.blas import one_blas_thread
from underpaint.models.model import Vector
from underpaint.options import DEFAULT_DETAIL, Options
from underpaint.render import faces
from underpaint.render.brushwork.atlas import BROAD, CANVAS_AREA
from underpaint.render.brushwork.filters import Floats, Size, blur, resized, to_lab, to_rgb
from underpaint.render.brushwork.keyframes import Keyframe
from underpaint.render.brushwork.painting import paint
from underpaint.render.brushwork.palette import ColourMap
from underpaint.render.brushwork.swatches import atlas_of
from underpaint.render.brushwork.underpainting import Manner, lifted
from underpaint.render.renderer import Canvas, Inference, Past, Region, preview_of, preview_size

FINEST_STROKE = 0.25  # of auto; time and memory grow with its inverse square
LONGEST = 4096  # side of the canvas


@dataclass(frozen=True)
class BrushworkRenderer:
    """Matches patches on the view, which has one area for pictures of every size."""

    options: Options

    replaces_pixels: ClassVar[bool] = True
    keeps_depth: ClassVar[bool] = False
    flow: ClassVar[Literal["quick", "careful"] | None] = "careful"

    def view_size(self, size: Size) -> Size:
        native = min(max(math.sqrt(4 * CANVAS_AREA / math.prod(size)), FINEST_STROKE), 1)
        stroke = {"auto": 1, "native": native}.get(str(self.options.stroke))
        factor = math.sqrt(CANVAS_AREA / math.prod(preview := preview_size(size)))
        factor /= stroke or max(float(self.options.stroke), native)
        width, height = scaled(preview, min(factor, LONGEST / max(preview)))
        return max(width, 32), max(height, 32)

    def view(self, photo: Pixels) -> Pixels:
        """By way of the photo's preview, so that both get the very same strokes."""
        size, preview = self.view_size(size_of(photo)), preview_size(size_of(photo))
        return resized(preview_of(photo) if preview[0] >= size[0] else photo, size)

    def prepare(self, size: Size) -> None:
        faces.prepare()

    @one_blas_thread()
    def still(self, canvas: Canvas, region: Region) -> Pixels:
        with ThreadPoolExecutor(1) as spare:  # a new style's atlas is built meanwhile
            atlas = spare.submit(atlas_of, region.mix)
            colours = _weighted_colours(canvas, region)
            fitted = spare.submit(lambda: ColourMap.fit(*colours, atlas.result().palette))
            found = faces.find_faces(canvas.view)
        return paint(canvas, found, self._manner(region, fitted.result().table))[0]

    @one_blas_thread()
    def survey(self, canvas: Canvas, region: Region) -> Vector:
        """The table of a `ColourMap`."""
        return ColourMap.fit(*_weighted_colours(canvas, region), atlas_of(region.mix).palette).table

    def infer(self, views: Sequence[Pixels], conditionings: Sequence[Vector]) -> Sequence[Any]:
        """Each frame in the style's palette, to show where the scene has changed."""
        pairs = zip(views, conditionings, strict=True)
        return [to_rgb(ColourMap(table)(lifted(to_lab(view)))) for view, table in pairs]

    @one_blas_thread()
    def frame(self, canvas: Canvas, region: Region, found: Inference, past: Past) -> Pixels:
        manner, flow = self._manner(region, found.conditioning), past.flow
        if past.state is None or flow is None or past.state.size != size_of(canvas.photo):
            past.state = Keyframe.first(canvas, found.output, manner)
        else:
            past.state = past.state.follow(canvas, found.output, flow, manner, past.real_time)
        return past.state.shown()

    def _manner(self, region: Region, table: Vector) -> Manner:
        detail = DEFAULT_DETAIL if self.options.detail is None else self.options.detail
        # The photo will show through a weak painting, so their outlines must coincide.
        return Manner(atlas_of(region.mix), ColourMap(table), detail, 1 - self.options.strength)


def _weighted_colours(canvas: Canvas, region: Region) -> tuple[Floats, Floats]:
    """The view's broad colours, and their weights. What is not painted or not seen has none."""
    weight = np.ones(canvas.view.shape[:2], np.float32)
    for limit in (region.mask, canvas.alpha):
        if limit is not None:
            weight *= resized(to_eight_bits(limit), size_of(canvas.view))
    return blur(lifted(to_lab(canvas.view)), BROAD), weight
