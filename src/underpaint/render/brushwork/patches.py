"""Patches: round, at any place and angle, and described by a few principal components."""

from functools import cache

import cv2
import numpy as np

from underpaint.media.arrays import Pixels
from underpaint.media.parallel import in_parallel
from underpaint.render.brushwork.filters import Floats, Places, remap

RADIUS = 3.3  # pixels, at every level
DIMENSIONS = 32
MEAN_WEIGHT = 0.6  # of a patch's mean colour, against its pattern
# Lightness and two kinds of chroma, from RGB and an unused fourth channel.
OPPONENT = ((0.5, 0.75, 0.3, 0), (0.9, -0.9, 0, 0), (0.45, 0.45, -0.9, 0))
_SQUARE = (np.arange(-3, 4) + 1j * np.arange(-3, 4)[:, None]).ravel()
TAPS = _SQUARE[abs(_SQUARE) < RADIUS].astype(np.complex64)
ROW = 16  # patches in a row of the map, as OpenCV is slow on short rows
BATCH = 2048  # patches at a time, within the processor's cache


def oversampled(rgb: Pixels) -> Pixels:
    """Twice the size, with four channels: its nearest pixel is as good as a slow interpolation."""
    return cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), None, fx=2, fy=2)


def extract(image: Pixels, centres: Places, turns: Places) -> Floats:
    """(N, 4 * taps) from an `oversampled` image. Centres are in pixels of the original."""
    count = len(centres)
    frames = np.zeros((count + -count % ROW, 2), np.complex64)
    frames[:count, 0], frames[:count, 1] = 2 * centres - (0.5 + 0.5j), 2 * turns
    indices = (frames @ np.stack([np.ones_like(TAPS), TAPS])).reshape(-1, ROW * len(TAPS))
    pixels = remap(image, indices, cv2.INTER_NEAREST)
    return pixels.reshape(-1, 4 * len(TAPS))[:count].astype(np.float32)


def describe(image: Pixels, centres: Places, turns: Places, projection: Floats) -> Floats:
    """(N, DIMENSIONS): `extract`, then `projection`."""
    keys = np.empty((len(centres), DIMENSIONS), np.float32)

    def project(start: int) -> None:
        part = slice(start, start + BATCH)
        np.matmul(extract(image, centres[part], turns[part]), projection, out=keys[part])

    in_parallel(project, range(0, len(centres), BATCH))
    return keys


def fit_projection(patches: Floats) -> Floats:
    """(4 * taps, DIMENSIONS): to the mean colour, then the pattern's principal components."""
    mean, pattern = _weighing()
    patterns = patches @ pattern
    axes = np.linalg.eigh(patterns.T @ patterns)[1][:, 3 - DIMENSIONS :]
    return np.hstack([MEAN_WEIGHT * mean, pattern @ axes])


def contrast(keys: Floats) -> Floats:
    """(N,): the variance within each described patch."""
    return np.einsum("ij,ij->i", keys[:, 3:], keys[:, 3:])


@cache
def _weighing() -> tuple[Floats, Floats]:
    """From a patch to its mean colour, and to its pattern, both under a Gaussian window."""
    window = np.exp(-(abs(TAPS) ** 2) / 11.5)
    window /= window.sum()
    centring = (np.eye(len(TAPS)) - window) * np.sqrt(window)[:, None]
    mean, pattern = (np.kron(x, OPPONENT).T.astype(np.float32) for x in (window[None], centring))
    return mean, pattern
