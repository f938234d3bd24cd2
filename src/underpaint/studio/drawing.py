"""A mask as the page describes it: a file, and the steps that were taken on top of it.

The mask travels with each order, so a result cannot get an older one than the page shows.
"""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
lazy import cv2

from underpaint.media.arrays import Pixels, scaled
from underpaint.media.masks import Mask
from underpaint.studio.shelf import Shelf

SIDE = 1600  # the longer side at which it is drawn; `Mask` feathers it by five of these pixels

type Place = Annotated[float, Field(ge=-1, le=2)]
type Side = Annotated[int, Field(gt=0, le=10**7)]


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["draw", "erase", "invert"]
    width: float = Field(0.1, gt=0, le=1)
    """Of the brush, as a share of the picture's longer side."""
    points: list[tuple[Place, Place]] = []
    """Shares of the picture's width and height."""


class Drawing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    size: tuple[Side, Side]
    """Of the picture."""
    file: str | None = None
    steps: list[Step] = Field([], max_length=2000)
    regions: bool = False
    """Whether a second style paints all that the first does not."""

    def masks(self, shelf: Shelf) -> list[Path | Pixels]:
        """For `Stylizer`. A file that was left alone is passed on, as the command line does."""
        if self.file and not self.steps and not self.regions:
            return [shelf[self.file].path]
        levels = self._levels(shelf)
        return [levels, ~levels] if self.regions else [levels]

    def _levels(self, shelf: Shelf) -> Pixels:
        size = scaled(self.size, SIDE / max(self.size))
        if self.file:
            levels = cv2.resize(
                Mask(shelf[self.file].path).levels, size, None, 0, 0, cv2.INTER_AREA
            )
        else:  # with no mask all is painted, so that is what an eraser or Invert starts from
            is_full = not self.steps or self.steps[0].kind != "draw"
            levels = np.full(size[::-1], 255 * is_full, np.uint8)
        for step in self.steps:
            if step.kind == "invert":
                levels = ~levels
            elif step.points:
                line = (np.array([step.points[0], *step.points]) * size).round().astype(np.int32)
                level, width = 255 * (step.kind == "draw"), max(round(step.width * SIDE), 1)
                cv2.polylines(levels, [line], False, (level,), width)
        return levels.astype(np.uint8, copy=False)
