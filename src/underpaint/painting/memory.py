"""Calming a frame's strokes with those of the frame before, moved along with the scene."""

from typing import Any

import numpy as np

from underpaint.media.arrays import Pixels, size_of

HOLD = 0.5  # the earlier painting's share, where the scene has only moved
DOUBT = 10  # the change of grey, after moving, at which it has no share
FLOW_SIDE = 480  # motion is found at about this size


class Memory:
    """One for each shot. Where motion does not explain a frame, the past counts for nothing."""

    def __init__(self) -> None:
        self._grey: Any = None
        self._small: Any = None
        self._flow: Any = None
        self._layers: dict[int, Any] = {}  # a painting and its grey photo, which move as one
        trust = np.maximum(1 - np.arange(256) / DOUBT, 0) ** 0.5
        self._shares = (255 * HOLD * trust).round().astype(np.uint8)

    def settle(self, frame: Pixels, painting: Pixels, layer: int) -> Pixels:
        """Each frame's layers come in order, from 0."""
        import cv2

        if layer == 0:
            self._follow(frame)
        if self._flow is not None:
            way, edge = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, cv2.BORDER_REPLICATE
            earlier = cv2.remap(self._layers[layer], self._flow, None, way, borderMode=edge)
            change = cv2.blur(cv2.absdiff(cv2.extractChannel(earlier, 3), self._grey), (5, 5))
            share = cv2.cvtColor(cv2.LUT(change, self._shares), cv2.COLOR_GRAY2RGB)
            kept = cv2.multiply(cv2.cvtColor(earlier, cv2.COLOR_RGBA2RGB), share, scale=1 / 255)
            fresh = cv2.multiply(painting, cv2.bitwise_not(share), scale=1 / 255)
            painting = np.asarray(cv2.add(kept, fresh), np.uint8)
        self._layers[layer] = cv2.cvtColor(painting, cv2.COLOR_RGB2RGBA)
        cv2.insertChannel(self._grey, self._layers[layer], 3)
        return painting

    def _follow(self, frame: Pixels) -> None:
        """Find where each pixel was in the frame before."""
        import cv2

        size, before, then = size_of(frame), self._grey, self._small
        factor = max(int(max(size) / FLOW_SIDE + 0.7), 1)
        self._grey, self._small, self._flow = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), None, None
        if min(size) < 32 * factor:
            return
        shrink: dict[str, Any] = {"fx": 1 / factor, "fy": 1 / factor}
        self._small = cv2.resize(self._grey, None, **shrink, interpolation=cv2.INTER_AREA)
        if before is not None and before.shape == self._grey.shape:
            finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
            finder.setFinestScale(1)
            found = finder.calc(self._small, then, None)  # type: ignore[call-overload]
            self._flow = cv2.resize(found * factor, size)
