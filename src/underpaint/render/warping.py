"""Moving pictures along an optical flow: float32 (H, W, 2) offsets to where each pixel was."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from underpaint.media.arrays import size_of

type Flow = NDArray[np.float32]


def warped(image: NDArray[Any], flow: Flow, sharp: bool = False) -> NDArray[Any]:
    """The image as it is after the flow. Edges mirror. `sharp` interpolates cubically."""
    way = (cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR) | cv2.WARP_RELATIVE_MAP
    return cv2.remap(image, flow, None, way, borderMode=cv2.BORDER_REFLECT)


def resized_flow(flow: Flow, size: tuple[int, int]) -> Flow:
    """The same motion in a picture of another size."""
    longer = cv2.transform(flow, np.diag(np.divide(size, size_of(flow))))
    return np.asarray(cv2.resize(longer, size))
