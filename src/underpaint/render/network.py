"""The network's own painting. Large strokes are painted small, enlarged, and made crisp again."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
lazy import cv2

from underpaint.errors import UnderpaintError
from underpaint.extra import Refine
from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.models.model import Model
from underpaint.options import Options
from underpaint.render.inference import infer_still, paint_frames, paint_still
from underpaint.render.renderer import Canvas, Inference, Past, Region
from underpaint.render.sampling import is_sampled_whole
from underpaint.render.tiles import tile_size

REFINE_AREA = 2_300_000  # pixels; auto strokes never need more


@dataclass(frozen=True)
class NetworkRenderer:
    """The network paints the view, which has the size of the strokes."""

    model: Model
    options: Options

    replaces_pixels: ClassVar[bool] = True
    keeps_depth: ClassVar[bool] = False
    uses_flow: ClassVar[bool] = True
    keeps_fades: ClassVar[bool] = False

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
        found = self._paint_view(canvas, region)
        if canvas.view.shape == canvas.photo.shape:
            return found.output
        return magnify(found.output, paint_still(self.model, canvas.photo, found.conditioning))

    def frame(self, canvas: Canvas, region: Region, found: Inference, past: Past) -> Pixels:
        coarse = past.blend(found.output)
        if canvas.view.shape == canvas.photo.shape:
            return coarse
        return magnify(coarse, *paint_frames(self.model, [canvas.photo], [found.conditioning]))

    def _paint_view(self, canvas: Canvas, region: Region) -> Inference:
        return infer_still(self.model, canvas, region)


@dataclass(frozen=True)
class RefiningRenderer(NetworkRenderer):
    """A slow method repaints the network's painting of the view. For stills only."""

    refine: Refine

    replaces_pixels: ClassVar[bool] = False  # a method may start from the photo

    def _paint_view(self, canvas: Canvas, region: Region) -> Inference:
        if canvas.view[..., 0].size > REFINE_AREA:
            raise UnderpaintError(
                "this method takes at most 2.3 megapixels of strokes; see --stroke"
            )
        found = infer_still(self.model, canvas, region)
        return Inference(self.refine(canvas.view, found.output), found.conditioning)


def magnify(coarse: Pixels, fine: Pixels) -> Pixels:
    """The broad strokes of the smaller `coarse` with the detail of `fine`, which is overwritten."""
    broad = cv2.resize(fine, size_of(coarse), interpolation=cv2.INTER_AREA)
    change = cv2.resize(
        coarse.astype(np.int16) - broad, size_of(fine), interpolation=cv2.INTER_CUBIC
    )
    return np.asarray(cv2.add(change, fine, np.ascontiguousarray(fine), dtype=cv2.CV_8U))
