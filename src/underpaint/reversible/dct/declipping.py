"""Estimating a JPEG's luma from the RGB that it was decoded to.

Decoding clips strong colours at 0 and 255, which shifts their luma and with it the hidden bits.
But a JPEG's chroma has half the resolution and few possible values, so the channels that were not
clipped tell how far the others overshot. They are found by accelerated alternating projections.
"""

import functools
import io

import numpy as np
from PIL import Image
lazy import cv2

from underpaint.media.arrays import Pixels, size_of
from underpaint.watermark import qim
from underpaint.watermark.qim import Floats

ROUNDS, QUANTISED_ROUNDS = 12, 20
PULL = 0.4  # of the way to the nearest quantised value, in each round
QUALITIES = range(75, 96)
SAMPLE = 1024  # blocks, about, from which the quality is estimated
STRIP, MARGIN = 512, 16  # rows
CHROMA = np.array([[-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32)


def luma(rgb: Pixels) -> Floats:
    """The luma (H, W, 1) before clipping, if this RGB was decoded from a JPEG."""
    result = np.empty((*rgb.shape[:2], 1), np.float32)
    for top in range(0, len(rgb), STRIP):
        start = max(top - MARGIN, 0)
        strip = _declip(rgb[start : top + STRIP + MARGIN])
        result[top : top + STRIP, :, 0] = strip[top - start :][:STRIP] @ qim.LUMA
    # Luma was whole numbers. The error of rounding to RGB is alike all over a block of one chroma,
    # and would add up in its mean.
    return result.round()


def _declip(rgb: Pixels) -> Floats:
    """RGB in which the values that were 0 or 255 may lie beyond."""
    if rgb.min() > 0 and rgb.max() < 255:
        return rgb.astype(np.float32)
    width, height = size_of(rgb)
    known = np.pad(rgb, [(0, -height % 16), (0, -width % 16), (0, 0)], "edge").astype(np.float32)
    low, high = np.where(known == 0, -255, known), np.where(known == 255, 510, known)
    to_rgb = np.linalg.pinv(CHROMA)  # leaves grey alone, so each round is a least change
    estimate = ahead = known
    subsampled, steps = True, None
    for i in range(ROUNDS + QUANTISED_ROUNDS):
        if i == ROUNDS:
            subsampled, steps = _settings(_downsampled(_chroma(ahead)), _chroma(known))
            if not subsampled:  # the rounds so far have blurred true detail
                estimate = ahead = known
        chroma = _chroma(ahead)
        stored = _downsampled(chroma) if subsampled else chroma.copy()
        if steps is not None:
            found, blocks = _dct(stored), _blocks(stored)
            change = PULL * ((found / steps).round() * steps - found)
            blocks += (change @ qim.dct_basis()).reshape(blocks.shape)
        target = cv2.resize(stored, chroma.shape[1::-1])
        moved = (ahead + cv2.transform(target - chroma, to_rgb)).clip(low, high)
        estimate, ahead = moved, moved + i / (i + 3) * (moved - estimate)
    return estimate[:height, :width]


def _chroma(rgb: Floats) -> Floats:
    return np.asarray(cv2.transform(rgb, CHROMA), np.float32)


def _settings(half: Floats, full: Floats) -> tuple[bool, Floats]:
    """Whether a JPEG stored its chroma at half size or full, and its 64 steps: the best fit."""
    fits = {}
    for subsampled, stored in ((True, half), (False, full)):
        found = _dct(stored)
        found = found[:: len(found) // SAMPLE | 1]
        blocks, places = np.nonzero(np.abs(found) > 3)  # zero fits every step
        for quality in QUALITIES:
            phases = 2 * np.pi * found[blocks, places] / _chroma_steps(quality)[places]
            fits[subsampled, quality] = np.cos(phases).sum() / (len(phases) + 1)
    subsampled, quality = max(fits, key=fits.__getitem__)
    return subsampled, _chroma_steps(quality)


def _blocks(chroma: Floats) -> Floats:
    """A view of chroma (H, W, 2) as (rows, columns, 2, 8, 8)."""
    return qim.grid(chroma).transpose(0, 1, 4, 2, 3)


def _dct(chroma: Floats) -> Floats:
    return _blocks(chroma).reshape(-1, 64) @ qim.dct_basis().T


def _downsampled(chroma: Floats) -> Floats:
    """The chroma of half the size that a decoder would enlarge to most nearly this."""
    taps = _downsampling_taps()
    anchor = (len(taps) // 2 - 1,) * 2
    smooth = cv2.sepFilter2D(chroma, -1, taps, taps, anchor=anchor, borderType=cv2.BORDER_REFLECT)
    return np.array(smooth[::2, ::2], np.float32)


@functools.cache
def _downsampling_taps() -> Floats:
    """The least-squares inverse of a decoder's linear upsampling, as a filter of 18 taps."""
    upsampling = np.asarray(cv2.resize(np.eye(21, dtype=np.float32), (21, 42)), np.float32)
    taps = np.linalg.pinv(upsampling)[10, 12:30]
    return (taps / taps.sum()).astype(np.float32)


@functools.cache
def _chroma_steps(quality: int) -> Floats:
    """libjpeg's 64 quantisation steps for chroma, row by row."""
    Image.new("RGB", (8, 8)).save(buffer := io.BytesIO(), "JPEG", quality=quality)
    return np.array(Image.open(buffer).quantization[1], np.float32)  # type: ignore[attr-defined]
