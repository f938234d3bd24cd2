"""Keeping a painting steady within a shot of a video, and starting afresh at a cut."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, resize
from underpaint.painting.memory import Memory
from underpaint.painting.views import glance
from underpaint.runtime.model import Vector

THUMBNAIL = (16, 16)
SLOW = 0.02  # of the way to the latest survey that the brushes go in a frame
STALE = 0.2  # a new survey is due when the brushes have been hurried this far
PATIENCE = 25  # or after this many frames
CUT = 12  # the least median change of the thumbnail at a cut, in levels
DIM = 0.85  # of a shot's brightest frame
DRIFT = 0.15  # the change of light, relative to the picture's contrast, that is followed at once


class Steadiness:
    """One for each clip; frames come in order."""

    def __init__(self) -> None:
        self._thumbnail: NDArray[np.float32] | None = None
        self._motion = self._gone = 0.0
        self._memory = Memory()

    def follow(
        self, frame: Pixels, survey: Callable[[], Vector], dims: bool = False
    ) -> tuple[Vector, Memory]:
        """This frame's brushes, and its shot's memory. `survey` gives the frame's own, slowly.

        With `dims`, they rest while the shot is darker than it was, so that a fade-out stays one.
        """
        return self._adjusted(frame, survey, dims), self._memory

    def _adjusted(self, frame: Pixels, survey: Callable[[], Vector], dims: bool) -> Vector:
        thumbnail = resize(glance(frame), THUMBNAIL).reshape(-1, 3).astype(np.float32)
        light = np.percentile(thumbnail, (20, 50, 80), axis=0)  # a passer-by hardly moves these
        if self._is_cut(thumbnail):
            self._brushes = self._target = survey()
            self._memory = Memory()
            self._light, self._scene, self._gone = light, thumbnail, 0
            self._brightest = light.mean()
            return self._brushes
        self._brightest = max(self._brightest, light.mean())
        if dims and light.mean() < DIM * self._brightest:
            return self._brushes
        # A fade or a change of exposure cannot wait: the brushes would be far off for seconds.
        moved = np.median(np.abs(thumbnail - self._scene).mean(1))  # none, if the camera is still
        change = min(np.abs(light - self._light).mean(), moved)
        drift = change / (np.ptp(self._light, axis=0).mean() + 8)
        rate = min(SLOW + float(drift / DRIFT) ** 2, 1)
        self._gone += rate - SLOW + STALE / PATIENCE
        if self._gone >= STALE:
            self._target, self._gone = survey(), 0
        self._light = self._light + rate * (light - self._light)
        self._scene = self._scene + rate * (thumbnail - self._scene)
        self._brushes = self._brushes + rate * (self._target - self._brushes)
        return self._brushes

    def _is_cut(self, thumbnail: NDArray[np.float32]) -> bool:
        """A change of most of the picture that recent motion does not explain."""
        previous, self._thumbnail = self._thumbnail, thumbnail
        if previous is None:
            return True
        change = float(np.median(np.abs(thumbnail - previous).mean(1)))
        is_cut = change > CUT + 2 * self._motion
        self._motion += 0.3 * (change - self._motion)
        return is_cut
