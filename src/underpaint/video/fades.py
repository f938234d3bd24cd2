"""Fades to and from black or white. Renderers fill their palette, and so would undo them.

A faded frame is brought back to full contrast, painted, and faded again.
"""

from dataclasses import dataclass

import numpy as np
lazy import cv2

from underpaint.media.arrays import Pixels

LEAST = 70  # levels; a frame that reaches less far from black or white than this counts as faded
FULL = 235  # how far a shot that starts from black or white is expected to reach
SLACK = 0.85  # of a shot's usual reach; smaller changes are its own
HOLD, SETTLE = 0.998, 0.94  # of the usual reach in each frame: during a fade, and after it


@dataclass(frozen=True)
class Fade:
    shade: int = 0
    """0 or 255."""
    level: float = 1
    """How much of the picture is left."""

    def undo(self, pixels: Pixels) -> Pixels:
        return self._scaled(pixels, 1 / max(self.level, 1 / 32))

    def redo(self, pixels: Pixels) -> Pixels:
        return self._scaled(pixels, self.level)

    def _scaled(self, pixels: Pixels, gain: float) -> Pixels:
        if self.level == 1:
            return pixels
        rgb, shade = pixels[..., :3], self.shade / 255 * np.iinfo(pixels.dtype).max
        rgb = cv2.addWeighted(rgb, gain, rgb, 0, shade * (1 - gain))
        return rgb if pixels.shape[2] == 3 else np.dstack([rgb, pixels[..., 3]])


class FadeTracker:
    """Follows how far one shot's frames reach from black and from white."""

    def __init__(self) -> None:
        # From black and from white: the reach of the bulk of the picture, and of its peak.
        self._usual = np.zeros((2, 2))
        self._last = np.zeros(2)

    def follow(self, frame: Pixels) -> Fade:
        """The fade of the next frame."""
        step = max(min(frame.shape[:2]) // 120, 1)
        small = cv2.blur(np.ascontiguousarray(frame[::step, ::step, :3]), (2, 2))
        red, green, blue = cv2.split(small)
        extremes = cv2.max(cv2.max(red, green), blue), ~cv2.min(cv2.min(red, green), blue)
        reach = np.array([(np.percentile(x[::3, ::3], 85), x.max()) for x in extremes], float)
        is_changing = abs(reach[:, 0] - self._last) >= 0.75
        if not self._usual.any():
            self._usual[reach[:, 1] < LEAST / 3] = FULL
        self._last = reach[:, 0]
        self._usual *= np.where(is_changing, HOLD, SETTLE)[:, None]
        self._usual = np.maximum(self._usual, np.maximum(reach, LEAST))
        # Both must fall, for a lamp may leave the picture, or a wall come into it.
        levels = np.minimum((reach / (SLACK * self._usual)).max(1), 1)
        side = int(levels.argmin())
        if levels[side] < 1:  # a fade from white darkens the picture, yet is no fade to black
            self._usual[1 - side] = LEAST
        return Fade(255 * side, float(levels[side]))
