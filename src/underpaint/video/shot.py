"""Shots: finding the cuts between them, and the state that keeps each one steady."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, resize
from underpaint.models.model import Vector
from underpaint.render.inference import survey_frame
from underpaint.render.painter import Painter
from underpaint.render.renderer import Canvas, Inference
from underpaint.render.sampling import subsample
from underpaint.video.flow import FlowBlender, Motion

type Thumbnail = NDArray[np.float32]  # (256, 3), in levels

CUT = 12  # the least median change of the thumbnail at a cut, in levels
SLOW = 0.02  # of the way to the latest survey that the conditioning goes in a frame
STALE = 0.2  # a new survey is due when the conditioning has been hurried this far
PATIENCE = 25  # or after this many frames
DIM = 0.85  # of a shot's brightest frame; below it, the shot counts as fading out
DRIFT = 0.15  # the change of light, relative to the picture's contrast, that is followed at once


def thumbnail_of(frame: Pixels) -> Thumbnail:
    return resize(subsample(frame), (16, 16)).reshape(-1, 3).astype(np.float32)


class CutDetector:
    """Finds the changes of most of the picture that recent motion does not explain."""

    def __init__(self) -> None:
        self._previous: Thumbnail | None = None
        self._usual_change = 0.0

    def is_cut(self, thumbnail: Thumbnail) -> bool:
        """Take the next frame's thumbnail. The first is no cut."""
        previous, self._previous = self._previous, thumbnail
        if previous is None:
            return False
        change = _difference(thumbnail, previous)
        is_cut = change > CUT + 2 * self._usual_change
        self._usual_change += 0.3 * (change - self._usual_change)
        return is_cut


class Shot:
    """All the state of the frames between two cuts. It starts from the first of them.

    `follow` and `render` each take frames in order. They share no state that changes, so one
    thread may follow frames that another has yet to render.
    """

    def __init__(self, painter: Painter, first: Canvas, thumbnail: Thumbnail) -> None:
        self._painter = painter
        # Of `follow`: the conditioning, and the smoothed scene and light that it suits.
        self.conditioning = self._target = self._survey(first)
        """The latest frame's: a row for each region."""
        self._scene, self._light = thumbnail, _light_of(thumbnail)
        self._brightest, self._staleness = self._light.mean(), 0.0
        # Of `render`: the flow, and each region's last painting.
        self._motion = Motion()
        self._pasts = [FlowBlender(self._motion) for _ in first.regions]

    def follow(self, canvas: Canvas, thumbnail: Thumbnail) -> None:
        """Move the conditioning towards a later frame's own: slowly, unless the light changes."""
        light = _light_of(thumbnail)
        self._brightest = max(self._brightest, light.mean())
        if self._painter.renderer.keeps_fades and light.mean() < DIM * self._brightest:
            return
        # A fade or a change of exposure cannot wait, or the painting is far off for seconds.
        change = min(np.abs(light - self._light).mean(), _difference(thumbnail, self._scene))
        drift = change / (np.ptp(self._light, axis=0).mean() + 8)
        rate = min(SLOW + float(drift / DRIFT) ** 2, 1)
        self._staleness += rate - SLOW + STALE / PATIENCE
        if self._staleness >= STALE:
            self._target, self._staleness = self._survey(canvas), 0
        self._light = self._light + rate * (light - self._light)
        self._scene = self._scene + rate * (thumbnail - self._scene)
        self.conditioning = self.conditioning + rate * (self._target - self.conditioning)

    def render(self, canvas: Canvas, inferences: Sequence[Inference]) -> Pixels:
        """The finished frame, from what the network made of each of its regions."""
        renderer = self._painter.renderer
        if renderer.uses_flow:
            self._motion.follow(canvas.view)
        regions = zip(canvas.regions, inferences, self._pasts, strict=True)
        return self._painter.compose(canvas, (renderer.frame(canvas, *x) for x in regions))

    def _survey(self, canvas: Canvas) -> Vector:
        return np.stack([survey_frame(self._painter.model, canvas, x) for x in canvas.regions])


def _light_of(thumbnail: Thumbnail) -> NDArray[np.floating]:
    """Each channel's darks, middle and lights, which a passer-by hardly moves."""
    return np.percentile(thumbnail, (20, 50, 80), axis=0)


def _difference(one: Thumbnail, other: Thumbnail) -> float:
    """The median change, in levels: none if the camera and most of the scene are still."""
    return float(np.median(np.abs(one - other).mean(1)))
