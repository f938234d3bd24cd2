"""Shots: finding the cuts between them, and the state that keeps each one steady."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, resize, to_eight_bits
from underpaint.models.model import Vector
from underpaint.render.painter import Masks, Painter
from underpaint.render.panoramas import wrapped
from underpaint.render.renderer import WHOLE, Canvas, Inference, Window
from underpaint.render.sampling import subsample
from underpaint.video.fades import Fade, FadeTracker
from underpaint.video.flow import FlowBlender, Motion, MotionTracker

type Thumbnail = NDArray[np.float32]  # (256, 3), in levels

CUT = 12  # the least median change of the thumbnail at a cut, in levels
SLOW = 0.02  # of the way to the latest survey that the conditioning goes in a frame
STALE = 0.5  # a new survey is due when the conditioning has been hurried this far
PATIENCE = 25  # or after this many frames
DRIFT = 0.15  # the change of light, relative to the picture's contrast, that is followed at once


def thumbnail_of(frame: Pixels) -> Thumbnail:
    return resize(subsample(frame)[..., :3], (16, 16)).reshape(-1, 3).astype(np.float32)


class CutDetector:
    """Finds the changes of most of the picture that neither recent motion nor a fade explains."""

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
        is_cut = is_cut and _beyond_fading(thumbnail, previous) > change / 2
        self._usual_change += 0.3 * (change - self._usual_change)
        return is_cut

    def restart(self, thumbnail: Thumbnail) -> None:
        """Compare the next frame with this thumbnail, which may be of another window."""
        self._previous = thumbnail


@dataclass(frozen=True)
class Take:
    """A frame that a shot has taken in, ready for inference and then for rendering."""

    shot: Shot
    frame: Pixels
    """The input, at the size of the result."""
    fade: Fade
    canvas: Canvas
    """The part between any bars, with the fade undone."""
    conditioning: Vector
    """A row for each region."""
    motion: Future[Motion] | None
    """Of the view, if the renderer needs any flow."""


class Shot:
    """All the state of the frames between two cuts, which have one `window` between their bars.

    `take` and `render` each get frames in order. They share no state that changes, so one
    thread may take frames that another has yet to render.
    """

    def __init__(
        self, painter: Painter, window: Window, fades: FadeTracker, real_time: bool
    ) -> None:
        self._painter, self.window = painter, window
        # Of `take`: the fade, the flow, the conditioning, and the scene and light that it suits.
        self._fades, self._staleness = fades, 0.0
        self._tracker = MotionTracker(careful=painter.renderer.flow == "careful")
        self._conditioning: Vector | None = None
        # Of `render`: each region's last painting.
        self._pasts = [FlowBlender(real_time) for _ in painter.mixes]

    def take(self, frame: Pixels, masks: Masks, beside: Executor) -> Take:
        """Take the next frame, at the size of the result. One thread, `beside`, finds the flow."""
        fade = self._fades.follow(to_eight_bits(frame[self.window]))
        unfaded = fade.undo(frame, smooth=self._painter.renderer.replaces_pixels)
        canvas = self._painter.canvas(unfaded, self.window, masks)
        needs_flow = self._painter.renderer.flow
        motion = beside.submit(self._tracker.follow, canvas.view) if needs_flow else None
        self._conditioning = self._followed(canvas)
        return Take(self, frame, fade, canvas, self._conditioning, motion)

    def render(self, take: Take, inferences: Sequence[Inference]) -> Pixels:
        """The finished frame, from what was inferred for each of its regions."""
        canvas, renderer = take.canvas, self._painter.renderer
        if take.motion:
            for past in self._pasts:
                past.motion = take.motion.result()
        regions = zip(canvas.regions, inferences, self._pasts, strict=True)
        paintings = (take.fade.redo(renderer.frame(canvas, *region)) for region in regions)
        painting = self._painter.compose(self._as_given(take), paintings)
        if self.window == WHOLE:
            return painting
        result = take.frame.copy()
        result[self.window] = painting
        return result

    def _as_given(self, take: Take) -> Canvas:
        """The canvas with its fade, so that what shows through the paint is exact."""
        if take.fade.level == 1:
            return take.canvas
        photo = np.ascontiguousarray(take.frame[self.window][..., :3])
        return replace(take.canvas, photo=wrapped(photo, take.canvas.margin))

    def _followed(self, canvas: Canvas) -> Vector:
        """The conditioning, moved towards this frame's own: slowly, unless the light changes."""
        light = _light_of(thumbnail := thumbnail_of(canvas.view))
        if self._conditioning is None:
            self._scene, self._light, self._target = thumbnail, light, self._survey(canvas)
            return self._target
        # A dissolve or a change of exposure cannot wait, or the painting is far off for seconds.
        change = min(np.abs(light - self._light).mean(), _difference(thumbnail, self._scene))
        drift = change / (np.ptp(self._light, axis=0).mean() + 8)
        rate = min(SLOW + float(drift / DRIFT) ** 2, 1)
        self._staleness += rate - SLOW + STALE / PATIENCE
        if self._staleness >= STALE:
            self._target, self._staleness = self._survey(canvas), 0
        self._light = self._light + rate * (light - self._light)
        self._scene = self._scene + rate * (thumbnail - self._scene)
        return self._conditioning + rate * (self._target - self._conditioning)

    def _survey(self, canvas: Canvas) -> Vector:
        return np.stack([self._painter.renderer.survey(canvas, x) for x in canvas.regions])


def _light_of(thumbnail: Thumbnail) -> NDArray[np.floating]:
    """Each channel's darks, middle and lights, which a passer-by hardly moves."""
    return np.percentile(thumbnail, (20, 50, 80), axis=0)


def _beyond_fading(one: Thumbnail, other: Thumbnail) -> float:
    """The `_difference` once the fainter is up to twice as far from black, or from white."""
    differences = []
    for shade in (0, 255):
        faint, full = sorted((abs(one - shade), abs(other - shade)), key=lambda x: x.mean())
        differences.append(_difference(faint * min(full.mean() / (faint.mean() + 1e-3), 2), full))
    return min(differences)


def _difference(one: Thumbnail, other: Thumbnail) -> float:
    """The median change, in levels: none if the camera and most of the scene are still."""
    return float(np.median(np.abs(one - other).mean(1)))
