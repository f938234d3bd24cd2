"""The photo mode: colour maps are worked out on a small view, and applied at any size.

Maps are float32 (h, w, 3, 4): in each cell, the matrix that takes (R, G, B, 1) in [0, 1] to RGB.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from underpaint.media.arrays import Pixels, size_of, to_eight_bits
from underpaint.models.model import Model, Vector
from underpaint.options import Options
from underpaint.render.inference import infer_still, paint_frames, survey_frame
from underpaint.render.renderer import Canvas, Inference, Past, Region

type Maps = NDArray[np.float32]

SIDE = 448  # the view has about this area
STEP = 16  # and its sides are multiples of this, so that similar shapes share one compiled graph
HUE_GAIN = 1.5
RUN = 125_000  # pixels that are mapped at a time, within the processor's cache


@dataclass(frozen=True)
class GradingRenderer:
    """The network gives colour maps, which every pixel of the photo goes through."""

    model: Model
    options: Options

    replaces_pixels: ClassVar[bool] = False
    keeps_depth: ClassVar[bool] = True
    flow: ClassVar[Literal["quick", "careful"] | None] = None

    def view_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """A larger stroke makes the view smaller, so that the light changes over broader areas."""
        given = self.options.stroke
        stroke = {"auto": 1, "native": 0.5}[given] if isinstance(given, str) else max(given, 0.5)
        factor = min(SIDE / stroke / math.sqrt(size[0] * size[1]), 8 * SIDE / max(size), 1)
        width, height = (max(round(side * factor / STEP), 1) * STEP for side in size)
        return width, height

    def view(self, photo: Pixels) -> Pixels:
        """Of a large photo, 16 pixels are read for each of the view's."""
        size = self.view_size(size_of(photo))
        double = 2 * size[0], 2 * size[1]
        if photo.shape[1] > double[0]:
            photo = np.asarray(cv2.resize(photo, double))
        return to_eight_bits(np.asarray(cv2.resize(photo, size, interpolation=cv2.INTER_AREA)))

    def prepare(self, size: tuple[int, int]) -> None:
        self.model.prepare("survey", self.view_size(size))

    def still(self, canvas: Canvas, region: Region) -> Pixels:
        return apply(infer_still(self.model, canvas, region).output, canvas.photo)

    def survey(self, canvas: Canvas, region: Region) -> Vector:
        return survey_frame(self.model, canvas, region)

    def infer(self, views: Sequence[Pixels], conditionings: Sequence[Vector]) -> Sequence[Any]:
        return paint_frames(self.model, views, conditionings)

    def frame(self, canvas: Canvas, region: Region, found: Inference, past: Past) -> Pixels:
        return apply(limit_hue_gain(found.output, canvas.view), canvas.photo)


def limit_hue_gain(maps: Maps, view: Pixels) -> Maps:
    """Limit the gain on fine changes of hue, which in video are mostly noise."""
    colours = cv2.resize(view, maps.shape[1::-1], interpolation=cv2.INTER_AREA) / np.float32(255)
    hue = maps[..., :3] @ (np.eye(3, dtype=np.float32) - 1 / 3)
    gain = np.sqrt(np.einsum("...ij,...ij", hue, hue) / 2)
    excess = hue * (1 - HUE_GAIN / np.maximum(gain, HUE_GAIN))[..., None, None]
    offset = np.einsum("...ij,...j", excess, colours)
    return maps + np.concatenate([-excess, offset[..., None]], 3)


def apply(maps: Maps, photo: Pixels) -> Pixels:
    """Every pixel through the maps, interpolated between the centres of cells; 8 or 16 bits."""
    (width, height), result = size_of(photo), np.empty(photo.shape, photo.dtype)
    depth = cv2.CV_8U if photo.dtype == np.uint8 else cv2.CV_16U
    scaled = maps * np.array([1, 1, 1, np.iinfo(photo.dtype).max], np.float32)
    planes = scaled.transpose(0, 2, 3, 1).reshape(-1, maps.shape[1])
    lines = cv2.resize(planes, (width, len(planes))).reshape(-1, 3, 4, width)
    places = ((np.arange(height) + 0.5) * len(maps) / height - 0.5).clip(0, len(maps) - 1)
    above = np.minimum(places.astype(int), len(maps) - 2)
    shares = np.stack([above + 1 - places, places - above], 1).astype(np.float32)
    breaks = np.diff(above, prepend=-1) > 0
    breaks[:: max(RUN // width, 1)] = True
    starts = np.flatnonzero(breaks)

    def run(top: int, bottom: int) -> None:
        colours = np.array(cv2.split(photo[top:bottom]), np.float32)
        channels: list[Any] = []
        for line in lines[above[top] : above[top] + 2].transpose(1, 2, 0, 3):
            *gains, total = shares[top:bottom] @ line
            for gain, colour in zip(gains, colours, strict=True):
                cv2.accumulateProduct(gain, colour, total)
            channels.append(cv2.addWeighted(total, 1, total, 0, 0, dtype=depth))  # round and clip
        cv2.merge(channels, result[top:bottom])

    with ThreadPoolExecutor(min(cv2.getNumThreads(), 4, 1 + width * height // (8 * RUN))) as pool:
        list(pool.map(run, starts, [*starts[1:], height]))
    return result
