"""The noise from which the network draws strokes in even areas. It is the same at every call."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from underpaint.media.arrays import Pixels

PITCH = 1021  # odd, so that a repeat lies otherwise in the network's cells, and looks new


def grain(pixels: Pixels) -> Pixels:
    """uint8 (H, W) for a picture. Its rows overlap in memory, so a large one costs little."""
    height, width = pixels.shape[:2]
    pitch = min(width, PITCH)
    values = np.random.PCG64(0).random_raw((height * pitch + width) // 8 + 1).view(np.uint8)
    return sliding_window_view(values, width)[::pitch][:height]
