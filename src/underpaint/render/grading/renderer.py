"""The photo mode's renderer. A look is worked out on a small view, and applied at any size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
lazy import cv2

from underpaint.media.arrays import Pixels, size_of, to_eight_bits
from underpaint.media.cube import Table, resampled
from underpaint.models.folder import SHIPPED
from underpaint.models.model import Model, Vector
from underpaint.options import Options
from underpaint.render.grading import likeness, maps
from underpaint.render.grading.grade import NODES
from underpaint.render.grading.scenes import Scene, mixed_table
from underpaint.render.inference import (
    infer_still,
    paint_frames,
    paint_still,
    survey_frame,
    view_weight,
)
from underpaint.render.renderer import Canvas, Inference, Past, Region
from underpaint.render.tables import look_up
lazy from underpaint.render import blending

SIDE = 448  # the view has about this area
STEP = 16  # and its sides are multiples of this, so that similar shapes share one compiled graph
CREEP = 0.1 / 255  # the most that a stream's table moves in a frame, on average
TABLE = (NODES, NODES, NODES, 3)


class Look(NamedTuple):
    """One transform for one region. The part that has no share in the result is None."""

    table: Table | None
    conditioning: Vector | None


@dataclass(frozen=True)
class GradingRenderer:
    """Mixes the photo through a colour table with the photo through the network's local maps.

    In a clip, a conditioning is the table's numbers and then the network's own.
    """

    model: Model
    options: Options

    replaces_pixels: ClassVar[bool] = False
    keeps_depth: ClassVar[bool] = True
    flow: ClassVar[Literal["quick", "careful"] | None] = None

    @property
    def share(self) -> float:
        """The network's share of the result. A model of the user's own has all of it by default."""
        if self.options.palette == "auto":
            return float(self.model.folder != SHIPPED / "photo")
        return self.options.palette

    def view_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """The view's size. A larger stroke reduces it, so that light changes over broader areas."""
        given = self.options.stroke if self.share else "auto"
        stroke = {"auto": 1, "native": 0.5}[given] if isinstance(given, str) else max(given, 0.5)
        factor = min(SIDE / stroke / math.sqrt(size[0] * size[1]), 8 * SIDE / max(size), 1)
        width, height = (max(round(side * factor / STEP), 1) * STEP for side in size)
        return width, height

    def view(self, photo: Pixels) -> Pixels:
        """The reduced photo. For speed, only 16 of its pixels are read for each of the view's."""
        size = self.view_size(size_of(photo))
        double = 2 * size[0], 2 * size[1]
        if photo.shape[1] > double[0]:
            photo = np.asarray(cv2.resize(photo, double))
        return to_eight_bits(np.asarray(cv2.resize(photo, size, interpolation=cv2.INTER_AREA)))

    def prepare(self, size: tuple[int, int]) -> None:
        if self.share:
            self.model.prepare("survey", self.view_size(size))
        elif self.options.palette == "auto":
            likeness.prepare()

    def study(self, canvas: Canvas, region: Region, is_frame: bool) -> tuple[Scene, Vector | None]:
        """What `look` needs of one picture of a set. It is small, so the picture need not stay."""
        if is_frame or not self.share:
            return _scene(canvas, region), None
        return _scene(canvas, region), infer_still(self.model, canvas, region).conditioning

    def look(self, region: Region, studies: Sequence[tuple[Scene, Vector | None]]) -> Look:
        """The one transform for a set."""
        table = self._table(region, [scene for scene, _ in studies])
        conditionings = [x for _, x in studies if x is not None]
        return Look(table, np.mean(conditionings, 0) if conditionings else None)

    def still(self, canvas: Canvas, region: Region) -> Pixels:
        table, conditioning = self._look_of(canvas, region)
        if conditioning is not None:
            return self._applied(canvas, table, paint_still(self.model, canvas.view, conditioning))
        found = infer_still(self.model, canvas, region).output if self.share else None
        return self._applied(canvas, table, found)

    def survey(self, canvas: Canvas, region: Region) -> Vector:
        table = self._look_of(canvas, region).table
        parts = [] if table is None else [resampled(table, NODES).ravel()]
        if self.share:
            parts.append(survey_frame(self.model, canvas, region))
        return np.concatenate(parts)

    def infer(self, views: Sequence[Pixels], conditionings: Sequence[Vector]) -> Sequence[Any]:
        if not self.share:
            return [None] * len(views)
        start = math.prod(TABLE) if self.share < 1 else 0
        return paint_frames(self.model, views, [x[start:] for x in conditionings])

    def frame(self, canvas: Canvas, region: Region, found: Inference, past: Past) -> Pixels:
        if self.share < 1:
            # A file has one table. A stream's creeps after its surveys, or the look would pump.
            table = found.conditioning[: math.prod(TABLE)].reshape(TABLE)
            if past.state is not None and (gap := np.abs(table - past.state).mean()) > CREEP:
                table = past.state + CREEP / gap * (table - past.state)
            past.state = table
        calm = maps.limit_hue_gain(found.output, canvas.view) if self.share else None
        return self._applied(canvas, past.state, calm)

    def _look_of(self, canvas: Canvas, region: Region) -> Look:
        """The look of the set that the picture belongs to, or else a table for it alone."""
        return region.look or Look(self._table(region, [_scene(canvas, region)]), None)

    def _table(self, region: Region, scenes: Sequence[Scene]) -> Table | None:
        if self.share == 1:
            return None
        return mixed_table(scenes, region.mix, auto=self.options.palette == "auto")

    def _applied(self, canvas: Canvas, table: Table | None, found: maps.Maps | None) -> Pixels:
        if found is None:
            assert table is not None
            return look_up(table, canvas.photo)
        result = maps.apply(maps.keep_detail(found, canvas.view), canvas.photo)
        if table is not None:
            blending.weaken(result, look_up(table, canvas.photo), self.share)
        return result


def _scene(canvas: Canvas, region: Region) -> Scene:
    weight = view_weight(canvas, region)
    return Scene(canvas.view, weight if weight.any() else weight + 1, region.mask is not None)
