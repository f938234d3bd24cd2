"""Calming a frame's strokes with those of the frame before, moved along with the scene."""

from typing import Any

import numpy as np

from underpaint.media.arrays import Pixels, size_of

# The earlier painting's share where the scene has only moved. Mixing dulls fine strokes, but does
# no harm to broad colour.
FINE_HOLD, BROAD_HOLD = 0.32, 0.95
BROAD = 5  # pixels
LAG = 8  # levels; broad colour that lagged by more would leave a trail behind what moves
DOUBT = 14  # the change in levels, after moving, at which it has no share
FLOW_SIDE = 480  # motion is found at about this size
TRUST_BITS = 7  # so that a product with a difference of bytes fits 16


class Memory:
    """One for each shot. Where motion does not explain a frame, the past counts for nothing."""

    def __init__(self) -> None:
        self._grey: Any = None
        self._small: Any = None
        self._motion: tuple[Any, Any] | None = None  # the flow, and the change of hue after it
        self._layers: dict[int, Any] = {}  # a painting and its grey photo, which move as one
        trust = np.maximum(1 - np.arange(256) / DOUBT, 0) ** 0.5
        self._trust = (trust * 2**TRUST_BITS).astype(np.uint8)

    def settle(self, frame: Pixels, painting: Pixels, layer: int) -> Pixels:
        """Each frame's layers come in order, from 0."""
        import cv2

        if layer == 0:
            self._follow(frame)
        if self._motion is not None:
            flow, recoloured = self._motion
            earlier = _moved(self._layers[layer], flow)
            change = cv2.blur(cv2.absdiff(cv2.extractChannel(earlier, 3), self._grey), (5, 5))
            trust = cv2.LUT(cv2.max(change, recoloured), self._trust)
            painting = _mixed(painting, cv2.cvtColor(earlier, cv2.COLOR_RGBA2RGB), trust)
        self._layers[layer] = cv2.cvtColor(painting, cv2.COLOR_RGB2RGBA)
        cv2.insertChannel(self._grey, self._layers[layer], 3)
        return painting

    def _follow(self, frame: Pixels) -> None:
        """Find where each pixel was in the frame before."""
        import cv2

        size, before, then = size_of(frame), self._grey, self._small
        factor = max(int(max(size) / FLOW_SIDE + 0.7), 1)
        self._grey, self._motion = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), None
        if min(size) < 32 * factor:
            return
        self._small = now = cv2.split(cv2.cvtColor(_shrunk(frame, factor), cv2.COLOR_RGB2YCrCb))
        if before is not None and before.shape == self._grey.shape:
            finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
            finder.setFinestScale(1)
            flow = finder.calc(now[0], then[0], None)  # type: ignore[call-overload]
            red, blue = (cv2.absdiff(_moved(then[i], flow), now[i]) for i in (1, 2))
            recoloured = cv2.blur(cv2.max(red, blue), (3, 3))
            self._motion = cv2.resize(flow * factor, size), cv2.resize(recoloured, size)


def _shrunk(pixels: Any, factor: float) -> Any:
    """By halves, which OpenCV averages many times faster than other shares."""
    import cv2

    while factor > 1:
        step = min(factor, 2)
        pixels, factor = cv2.resize(pixels, None, None, 1 / step, 1 / step), factor / step
    return pixels


def _moved(pixels: Any, flow: Any) -> Any:
    import cv2

    way, edge = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, cv2.BORDER_REPLICATE
    return cv2.remap(pixels, flow, None, way, borderMode=edge)


def _mixed(painting: Pixels, earlier: Any, trust: Any) -> Pixels:
    """In 16-bit integers and in place, which takes a third of the time."""
    import cv2

    gap: Any = cv2.subtract(earlier, painting, dtype=cv2.CV_16S)
    broad = cv2.blur(gap, (BROAD, BROAD))
    cv2.addWeighted(gap, FINE_HOLD, broad.clip(-LAG, LAG, broad), BROAD_HOLD - FINE_HOLD, 0, gap)
    gap *= cv2.cvtColor(trust, cv2.COLOR_GRAY2RGB)
    gap += 1 << TRUST_BITS - 1
    gap >>= TRUST_BITS
    gap += painting
    return np.asarray(gap.clip(0, 255, gap), np.uint8)
