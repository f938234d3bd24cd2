"""The network's own painting. Large strokes are painted small, enlarged, and made crisp again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
lazy import cv2

from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.models.model import Model, Vector
from underpaint.options import Options
from underpaint.render.inference import infer_still, paint_frames, paint_still, survey_frame
from underpaint.render.renderer import Canvas, Inference, Past, Region
from underpaint.render.sampling import is_sampled_whole
from underpaint.render.tiles import tile_size


@dataclass(frozen=True)
class NetworkRenderer:
    """The network paints the view, which has the size of the strokes."""

    model: Model
    options: Options

    replaces_pixels: ClassVar[bool] = True
    keeps_depth: ClassVar[bool] = False
    flow: ClassVar[Literal["quick", "careful"] | None] = "quick"

    def view_size(self, size: tuple[int, int]) -> tuple[int, int]:
        return scaled(size, 1 / self.options.magnification(size))

    def view(self, photo: Pixels) -> Pixels:
        return resize(photo, self.view_size(size_of(photo)))

    def prepare(self, size: tuple[int, int]) -> None:
        if is_sampled_whole(view := self.view_size(size)):
            self.model.prepare("survey", view)
        if view != size or not is_sampled_whole(view):
            self.model.prepare("paint", tile_size(size, self.model.manifest))

    def still(self, canvas: Canvas, region: Region) -> Pixels:
        found = infer_still(self.model, canvas, region)
        if canvas.view.shape == canvas.photo.shape:
            return found.output
        return magnify(found.output, paint_still(self.model, canvas.photo, found.conditioning))

    def survey(self, canvas: Canvas, region: Region) -> Vector:
        return survey_frame(self.model, canvas, region)

    def infer(self, views: Sequence[Pixels], conditionings: Sequence[Vector]) -> Sequence[Any]:
        return paint_frames(self.model, views, conditionings)

    def frame(self, canvas: Canvas, region: Region, found: Inference, past: Past) -> Pixels:
        if canvas.view.shape == canvas.photo.shape:
            return past.blend(found.output)
        (fine,) = paint_frames(self.model, [canvas.photo], [found.conditioning])
        return past.blend(magnify(found.output, fine))


def magnify(coarse: Pixels, fine: Pixels) -> Pixels:
    """The broad strokes of the smaller `coarse` with the detail of `fine`, which is overwritten."""
    broad = cv2.resize(fine, size_of(coarse), interpolation=cv2.INTER_AREA)
    change = cv2.resize(
        coarse.astype(np.int16) - broad, size_of(fine), interpolation=cv2.INTER_CUBIC
    )
    return np.asarray(cv2.add(change, fine, np.ascontiguousarray(fine), dtype=cv2.CV_8U))
