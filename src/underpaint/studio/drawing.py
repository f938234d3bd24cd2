"""A mask as the page describes it: a file, and the steps that were taken on top of it.

The mask travels with each order, so a result cannot get an older one than the page shows.
"""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
lazy import cv2

from underpaint import UnderpaintError
from underpaint.media.arrays import Pixels, resize, scaled
from underpaint.media.files import is_clip
from underpaint.media.masks import Mask
from underpaint.previews import still_of
from underpaint.studio.shelf import Item, Shelf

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

    def keywords(self, shelf: Shelf, time: float | None, aspect: float) -> dict[str, Any]:
        """For a `Stylizer` that paints the frame at `time` or, with None, the whole file.

        `aspect` is the width of the pixels that it paints over their height.
        """
        is_unchanged = not self.regions and all(step.kind == "invert" for step in self.steps)
        if self.file and is_unchanged and (time is None if self.moves(shelf) else aspect == 1):
            # As the command line would get it.
            return {"mask": shelf[self.file].path, "invert_mask": len(self.steps) % 2 == 1}
        levels = self.levels(shelf, time or 0)
        levels = resize(levels, (max(round(levels.shape[1] / aspect), 1), len(levels)))
        return {"mask": [levels, ~levels] if self.regions else levels}

    def moves(self, shelf: Shelf) -> bool:
        return self.file is not None and is_clip(shelf[self.file].path)

    def levels(self, shelf: Shelf, time: float) -> Pixels:
        """uint8 (H, W), which is 255 where the first style goes."""
        if self.moves(shelf) and (self.regions or any(x.kind != "invert" for x in self.steps)):
            raise UnderpaintError("a moving mask can be inverted, but not drawn on or shared")
        size = scaled(self.size, SIDE / max(self.size))
        if self.file:
            levels = mask_at(shelf[self.file], time).resized(size).copy()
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
        # If only a faint rim is left, `Mask` would take it for numbered labels.
        return levels if levels.max() >= 16 else np.zeros_like(levels)


def mask_at(item: Item, time: float) -> Mask:
    """A file as a mask. One that moves holds its last frame, as it does in a job."""
    if not is_clip(item.path):
        return Mask(item.path)
    return Mask(still_of(item.path, min(time, item.seconds)), "it", is_lossy=True)
