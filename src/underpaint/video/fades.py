"""Fades to and from black or white. Renderers fill their palette, and so would undo them.

A faded frame is brought back to full contrast and painted, and the painting is faded again. How
far it has faded shows in its *reach*: how far its bulk and its peak lie from black, or from white.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from underpaint.media.arrays import Pixels

BLANK = 32  # levels; a shot with a lower first peak starts faded. Night and snow reach further
JUMP = 110  # a first frame after a blank one is part of a fade if its peak is lower
FULL = 235  # how far a shot that starts faded is expected to reach
SLACK = 0.85  # of a shot's usual reach; smaller changes are its own
SETTLE = 0.93  # of the usual reach is left after each frame that is neither fading nor blank
MAX_GAIN = 32


@dataclass(frozen=True)
class Fade:
    """How far one frame has faded. It applies to opaque pixels of 8 or 16 bits."""

    to_white: bool = False
    level: float = 1
    """How much of the picture is left."""

    def undo(self, pixels: Pixels, smooth: bool = False) -> Pixels:
        """Restore full contrast. `smooth` blurs a very faint frame, so its grain is not painted."""
        gain = 1 / max(self.level, 1 / MAX_GAIN)
        if smooth and gain > 4:
            pixels = cv2.blur(pixels, (int(gain / 2) | 1,) * 2)
        return self._scaled(pixels, gain)

    def redo(self, pixels: Pixels) -> Pixels:
        return self._scaled(pixels, self.level)

    def _scaled(self, pixels: Pixels, gain: float) -> Pixels:
        if self.level == 1:
            return pixels
        shade, rgb = self.to_white * np.iinfo(pixels.dtype).max, pixels[..., :3]
        rgb = cv2.addWeighted(rgb, gain, rgb, 0, shade * (1 - gain))
        return rgb if pixels.shape[2] == 3 else np.dstack([rgb, pixels[..., 3]])


class FadeTracker:
    """Follows the reach of a clip's frames. A lasting change of light becomes the usual one."""

    def __init__(self) -> None:
        self._was_blank = np.zeros(2, bool)
        self.restart()

    def restart(self) -> None:
        """Treat the next frame as the first after a cut."""
        self._usual: NDArray[np.float64] | None = None

    def follow(self, frame: Pixels) -> Fade:
        """The fade of the next frame, of 8 bits. One with transparency has none."""
        step = max(min(frame.shape[:2]) // 120, 1)
        if frame[::step, ::step, 3:].min(initial=255) < 255:
            self.restart()
            return Fade()
        reach = _reach(frame[::step, ::step, :3])
        peaks = reach[:, 1]
        if self._usual is None:
            is_faded = peaks < np.where(self._was_blank, JUMP, BLANK)
            self._usual, self._recent = np.where(is_faded[:, None], FULL, reach), reach
        self._was_blank = peaks < BLANK
        # A fade moves the bulk and the peak the same way. Grain and passers-by seldom do.
        trend = (reach - self._recent) / (0.5 + 0.004 * reach)
        self._recent = self._recent + 0.25 * (reach - self._recent)
        holds = (trend.min(1) > 1) | (trend.max(1) < -1) | (peaks < 1.5 * BLANK)
        usual = np.maximum(self._usual * np.where(holds, 1, SETTLE)[:, None], reach)
        # Both must fall, for a lamp may leave the picture, or a wall come into it.
        ratios = np.divide(reach, SLACK * usual, np.zeros_like(reach), where=usual > 0)
        levels = np.minimum(ratios.max(1), 1)
        side = int(levels.argmin())
        if levels[side] < 1:  # a fade from white darkens the picture, yet is no fade to black
            usual[1 - side] = reach[1 - side]
        self._usual = usual
        return Fade(bool(side), float(levels[side]))


def _reach(rgb: Pixels) -> NDArray[np.float64]:
    """(2, 2) in levels: from black and from white, that of the bulk and that of the peak."""
    red, green, blue = cv2.split(cv2.blur(np.ascontiguousarray(rgb), (3, 3)))  # without grain
    distances = cv2.max(cv2.max(red, green), blue), ~cv2.min(cv2.min(red, green), blue)
    return np.array([(np.percentile(x[::3, ::3], 85), x.max()) for x in distances], float)
