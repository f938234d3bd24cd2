"""Image operations on float32 arrays, through OpenCV."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, scaled, size_of

type Floats = NDArray[Any]  # float32, which the types of NumPy's arithmetic lose
type Places = NDArray[np.complex64]
type Size = tuple[int, int]

_SUM = np.ones((1, 3), np.float32)


def to_lab(rgb: NDArray[Any]) -> Floats:
    """CIELAB with L in 0..100, from (H, W, 3) RGB in 0..255."""
    return cv2.cvtColor(np.multiply(rgb, 1 / 255, dtype=np.float32), cv2.COLOR_RGB2Lab)


def to_rgb(lab: Floats) -> Floats:
    """RGB clipped to 0..255."""
    return cv2.cvtColor(lab, cv2.COLOR_Lab2RGB) * np.float32(255)


def to_bytes(values: NDArray[Any]) -> Pixels:
    """Rounded and clipped."""
    return cv2.addWeighted(values, 1, values, 0, 0, dtype=cv2.CV_8U)


def channel_sum(values: Floats) -> Floats:
    """(H, W) from (H, W, 3)."""
    return cv2.transform(values, _SUM)


def spread(weights: Floats) -> Floats:
    """(H, W, 3) from (H, W). Products with it are far faster than NumPy's broadcasting."""
    return cv2.cvtColor(weights, cv2.COLOR_GRAY2RGB)


def resized[T: np.generic](image: NDArray[T], size: Size) -> NDArray[T]:
    """Averaged if it shrinks, and cubic if it grows."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        # OpenCV averages halves many times faster than other shares.
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    if size == image.shape[1::-1]:
        return image
    shrinks = math.prod(size) < image.shape[0] * image.shape[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


def blur(image: Floats, sigma: float) -> Floats:
    """A Gaussian blur. A wide one is worked out on a reduced copy."""
    if sigma < 3:
        taps = 2 * math.ceil(2.3 * sigma) + 1
        return cv2.GaussianBlur(image, (taps, taps), sigma)
    factor, size = 2 ** int(math.log2(sigma / 1.5)), size_of(image)
    return cv2.resize(blur(resized(image, scaled(size, 1 / factor)), sigma / factor), size)


def guided_smoothing(image: Floats, sigma: float, contrast: float) -> Floats:
    """The guided filter (He et al.) of (H, W) by itself. Steps well above `contrast` stay."""
    mean = blur(image, sigma)
    variance = np.maximum(blur(image * image, sigma) - mean * mean, 0)
    slope = variance / (variance + contrast**2)
    return blur(slope, sigma) * image + blur(mean - slope * mean, sigma)


def structure_tensor(image: NDArray[Any]) -> Floats:
    """(H, W, 3) from colours: the squared gradient as a complex number, and its energy.

    Squaring doubles the angle, so that the two sides of a line agree and can be averaged.
    """
    across = cv2.Sobel(image, cv2.CV_32F, 1, 0, scale=1 / 8)
    down = cv2.Sobel(image, cv2.CV_32F, 0, 1, scale=1 / 8)
    xx, yy, xy = map(channel_sum, (across * across, down * down, across * down))
    return cv2.merge([xx - yy, 2 * xy, xx + yy])


def doubled_angle(tensor: Floats) -> Places:
    """The first two channels as a complex number."""
    return np.ascontiguousarray(tensor[..., :2]).view(np.complex64)[..., 0]


def direction(doubled: Places) -> Places:
    """The unit number at half the angle."""
    return turn_by(np.angle(doubled) / 2)


def turn_by(radians: Floats) -> Places:
    """The unit numbers at these angles."""
    return np.stack([np.cos(radians), np.sin(radians)], -1).view(np.complex64)[..., 0]


def remap[T: np.generic](image: NDArray[T], indices: Places, interpolation: int) -> NDArray[T]:
    """The image at a 2-D array of pixel indices, which are places less a half. Edges mirror."""
    pairs = indices.view(np.float32).reshape(*indices.shape, 2)
    return cv2.remap(image, pairs, None, interpolation, borderMode=cv2.BORDER_REFLECT)


def look_up[T: np.generic](image: NDArray[T], places: Places) -> NDArray[T]:
    """The pixels under places of any shape. Beyond the edge, it is the nearest one."""
    height, width = image.shape[:2]
    rows = places.imag.clip(0, height - 1).astype(np.intp)
    columns = places.real.clip(0, width - 1).astype(np.intp)
    return image.reshape(height * width, *image.shape[2:]).take(rows * width + columns, 0)
