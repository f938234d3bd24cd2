"""Giving a small copy back some of its fine detail, from the painting that carried it.

The painting's detail is a filtered version of the photo's. The inverse filter is fitted where the
copy still has detail, and trusted wherever the two agree.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
lazy import cv2

from underpaint.media.arrays import Pixels
from underpaint.watermark.qim import LUMA, Floats

TAPS = 5
DETAIL, NEIGHBOURHOOD = 2, 10  # pixels
ADDED, REMOVED = 0.9, 0.6  # of the painting's detail, and of the copy's own


def sharpen(copy: Pixels, painting: Pixels) -> Pixels:
    """The copy with detail from the painting added. Both are uint8 RGB of one size."""

    def blur(x: Floats, sigma: float) -> Floats:
        return np.asarray(cv2.GaussianBlur(x, (0, 0), sigma), np.float32)

    if min(copy.shape[:2]) < 4 * TAPS:
        return copy
    own, theirs = (x - blur(x, DETAIL) for x in (copy @ LUMA, painting.astype(np.float32)))
    windows = sliding_window_view(theirs, (TAPS, TAPS), (0, 1))[::3, ::3].reshape(-1, 3 * TAPS**2)
    centres = own[TAPS // 2 : -(TAPS // 2) : 3, TAPS // 2 : -(TAPS // 2) : 3].ravel()
    ridge = 2 * len(centres) * np.eye(3 * TAPS**2)
    kernels = np.linalg.solve(windows.T @ windows + ridge, windows.T @ centres)
    layers = zip(cv2.split(theirs), kernels.reshape(3, TAPS, TAPS), strict=True)
    guess = np.sum([cv2.filter2D(layer, -1, kernel) for layer, kernel in layers], axis=0)
    trust = (blur(own * guess, NEIGHBOURHOOD) + 1) / (blur(guess * guess, NEIGHBOURHOOD) + 1)
    # Only detail that is replaced is removed, so a flat painting leaves the copy as it is.
    explained = np.sum(own * guess) / (np.sum(own * own) + 1)
    change = ADDED * trust * guess - REMOVED * min(2 * explained, 1) * own
    return (copy + change[..., None]).round().clip(0, 255).astype(np.uint8)
