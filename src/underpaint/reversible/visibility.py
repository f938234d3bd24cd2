"""Removing from transparent pixels the colour that nobody can see, before it is hidden."""

import numpy as np

from underpaint.media.alpha import split_alpha
from underpaint.media.arrays import Pixels

FAINT = 8  # a pixel with less alpha changes any background by under 3%, and counts as unseen


def visible_only(pixels: Pixels) -> Pixels:
    """uint8 pixels that look the same over any background, and hold no more than can be seen.

    A pixel of alpha a shows only a + 1 levels of each channel, so it is rounded to those. Faint
    pixels take the colours of visible ones nearby. Alpha is kept, and RGB is returned as it is.
    """
    if pixels.shape[2] == 3:
        return pixels
    alphas, levels = np.ogrid[:256, :256]
    shown = np.round(np.round(levels * alphas / 255) * 255 / np.maximum(alphas, 1))
    table = np.where(alphas < FAINT, 0, shown).astype(np.uint8)
    alpha = pixels[..., 3:]
    seen = np.dstack([table[alpha, pixels[..., :3]], alpha * (alpha >= FAINT)])
    return np.dstack([split_alpha(seen)[0], alpha])
