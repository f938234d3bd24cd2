"""Black bars above and below a film, or beside it. They stay as they are."""

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from underpaint.media.arrays import Pixels
from underpaint.render.renderer import WHOLE, Window

type Lines = NDArray[np.int16]  # the brightest channel at a few places along each row

BLACK = 20  # levels; black is 16 in a video whose range is tagged wrongly
SAMPLES = 64  # along each line
THINNEST, DEEPEST = 0.015, 0.42  # of the frame, for one bar
SOFT = 3  # rows over which scaling and compression spread an edge
NO_BARS = slice(None)


def picture_window(frame: Pixels, earlier: Window = WHOLE) -> Window:
    """The rows and columns between any bars, in a frame of 8 bits.

    The `earlier` bars of a frame of this size hold while they are black, for a dark scene shows
    no edge.
    """
    return _between_bars(frame, earlier[0]), _between_bars(frame.swapaxes(0, 1), earlier[1])


def _between_bars(frame: Pixels, earlier: slice) -> slice:
    samples = frame[:, :: max(frame.shape[1] // SAMPLES, 1)]
    black = np.median(samples[[0, -1], :, :3].max(2), 1).max()
    if black > BLACK or len(frame) < 8 * SOFT or samples[..., 3:].min(initial=255) < 255:
        return NO_BARS
    lines = np.maximum(np.maximum(samples[..., 0], samples[..., 1]), samples[..., 2]).astype("i2")
    step = float(np.clip(lines.max() / 25, 2, 10))  # less in a frame that has faded
    sides, lit = (lines, lines[::-1]), black + step
    found = _find_bars(sides, lit, step)
    if earlier != NO_BARS:
        depths = earlier.start, len(frame) - earlier.stop
        is_thinner = found and sum(found) < sum(depths) - 2 * SOFT
        if not is_thinner and all(_is_bar(x[:n] > lit) for x, n in zip(sides, depths, strict=True)):
            return earlier
    return slice(found[0], len(frame) - found[1]) if found else NO_BARS


def _find_bars(sides: tuple[Lines, Lines], lit: float, step: float) -> tuple[int, int] | None:
    """The two bars' depths. Unlike a night sky, bars are equally deep and have straight edges."""
    height = len(sides[0])
    deepest, slack = int(DEEPEST * height), round(0.01 * height) + SOFT
    outer, inner = (np.stack([x[i : deepest + i] for x in sides]) for i in (0, SOFT))
    # For each side and row: the share of its length along which the black ends there.
    edges = ((outer <= lit) & (inner > outer + step)).mean(2)
    nearby = cv2.dilate(edges, np.ones((1, 2 * slack + 1), np.uint8))
    if not len(paired := np.flatnonzero((edges.max(0) >= 0.5) & (nearby.min(0) >= 0.15))):
        return None
    near = slice(max(paired[0] - slack, 0), paired[0] + slack + SOFT)
    # Each edge lies at the largest rise between two rows.
    rises = (np.diff(x[near.start : near.stop + SOFT].mean(1)) for x in sides)
    top, bottom = (int(near.start + rise.argmax()) + 1 for rise in rises)
    bars = sides[0][:top] > lit, sides[1][:bottom] > lit
    is_one_empty = min(bar[:-SOFT].sum() / bar.size for bar in bars) < 0.01
    are_bars = min(top, bottom) > THINNEST * height and is_one_empty and all(map(_is_bar, bars))
    return (top, bottom) if are_bars else None


def _is_bar(lit: NDArray[np.bool_]) -> bool:
    """Whether these rows, from the outside in, hold no more than subtitles."""
    rows = lit[: max(len(lit) - SOFT, 1)].mean(1)
    return bool(rows.mean() < 0.25 and rows[-4:].mean() < 0.5)
