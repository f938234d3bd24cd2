"""Calming a frame's strokes with those of the frame before, moved along with the scene."""

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, scaled, size_of

HOLD = 0.5  # the earlier painting's share, where the scene has only moved
DOUBT = 10  # the change of grey, after moving, at which it has no share
FLOW_SIDE = 480  # motion is found at about this size


class Memory:
    """One for each shot. Where motion does not explain a frame, the past counts for nothing."""

    def __init__(self) -> None:
        self._grey: Pixels | None = None
        self._paintings: dict[int, Pixels] = {}
        self._motion: tuple[NDArray[np.float32], NDArray[np.float32]] | None = None

    def settle(self, frame: Pixels, painting: Pixels, layer: int) -> Pixels:
        """Each frame's layers come in order, from 0."""
        import cv2

        if layer == 0:
            self._follow(frame)
        if self._motion is not None:
            flow, share = self._motion
            earlier = _moved(self._paintings[layer], flow)
            painting = np.asarray(cv2.blendLinear(earlier, painting, share, 1 - share), np.uint8)
        self._paintings[layer] = painting.copy()
        return painting

    def _follow(self, frame: Pixels) -> None:
        """Find where each pixel was in the frame before, and how far to trust that."""
        import cv2

        size = size_of(frame)
        small = scaled(size, 1 / max(int(max(size) / FLOW_SIDE + 0.7), 1))
        before, grey = self._grey, np.asarray(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), np.uint8)
        self._grey, self._motion = grey, None
        if before is None or before.shape != grey.shape or min(small) < 32:
            return
        now, then = (cv2.resize(x, small, interpolation=cv2.INTER_AREA) for x in (grey, before))
        finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        finder.setFinestScale(1)
        found = finder.calc(now, then, None)  # type: ignore[call-overload]
        flow = np.asarray(cv2.resize(found * (size[0] / small[0]), size), np.float32)
        change = cv2.blur(cv2.absdiff(_moved(before, flow), grey), (5, 5))
        shares = HOLD * np.maximum(1 - np.arange(256, dtype=np.float32) / DOUBT, 0) ** 0.5
        self._motion = flow, np.asarray(cv2.LUT(change, shares), np.float32)


def _moved(pixels: Pixels, flow: NDArray[np.float32]) -> Pixels:
    import cv2

    way, edge = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, cv2.BORDER_REPLICATE
    return np.asarray(cv2.remap(pixels, flow, None, way, borderMode=edge), np.uint8)
