"""Memory colours: skin, sky and black, which everyone knows by heart and sees at once if wrong."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from underpaint.render.grading.grade import GREYS, Floats, Grade, at_nodes, hats, nodes

MONOCHROME = (0.1, 0.3)  # saturations between which a look stops being a toned black and white
BLACK, BLACK_TINT = 0.06, 0.015  # the most luma and chroma that black may get
SALLOW, RUDDY = -0.01, 0.11  # the limits of skin's hue, as Q / I, unless its own is beyond them
TURN = 0.03  # how far it may turn past those
PALEST, DEEPEST = 0.55, 1.2  # of skin's chroma; the first is relative to the grade's saturation
TEAL, VIOLET, GOLD, ROSE = -0.28, 0.38, -0.4, 0.15  # the limits of a sky's hue, as Q / |I|
WARM = 0.05  # the I of the warmest cast that skin is held against
WARMEST = 0.2  # the I of a white cloud
GREEN, PINK = 0.02, 0.011  # the limits of the cast on a grey one, as Q


class _Members(NamedTuple):
    """The nodes that may be of one kind: their indices, YIQ (3, n), and shares up to 1."""

    indices: NDArray[np.intp]
    colours: Floats
    shares: Floats


def believable(grade: Grade, gain: float) -> Floats:
    """The graded YIQ of a table's `nodes`, with black black, skin skin, and no sky green or pink.

    `gain` is the look's saturation. A monochrome's hues are left alone, as it has only one.
    """
    grade = grade.copy()
    grade[0] = grade[0].clip(-BLACK_TINT, (BLACK, BLACK_TINT, BLACK_TINT))
    colours = at_nodes(grade)
    care = float(np.interp(gain, MONOCHROME, (0, 1)))
    skin, sky = _members()
    # Skin lies on top of a very warm cast. Held below it, it would be a grey patch in a sunset.
    casts = grade[:GREYS] * (0, 1, 1) * (1 - WARM / grade[:GREYS, 1:2].clip(WARM))
    under_skin = hats(skin.colours[0], GREYS) @ casts.astype(np.float32)
    for kind, held, under in ((skin, _skin, under_skin), (sky, _sky, 0)):
        found = (colours[kind.indices] - under).T
        change = held(kind.colours, found, gain) - found[1:]
        colours[kind.indices, 1:] += (care * kind.shares * change).T
    return colours


def _skin_likeness(colours: Floats) -> Floats:
    """From 0 to 1, how far each of the YIQ colours (n, 3) could be skin of some tone."""
    luma, i, q = colours.T
    angle, depth = np.degrees(np.arctan2(q, i)), np.hypot(i, q) / (luma + 0.1)
    return np.asarray(
        np.interp(angle, (-45, -15, 25, 55), (0, 1, 1, 0))
        * np.interp(depth, (0, 0.08, 0.45, 0.8), (0, 1, 1, 0))
        * np.interp(luma, (0.02, 0.1), (0, 1)),
        np.float32,
    )


def _skin(before: Floats, after: Floats, gain: float) -> Floats:
    """The I and Q (2, n) nearest to the graded ones that are still skin's."""
    luma, i, q = before
    lit = i * (after[0] / luma.clip(0.05)).clip(0.3, 1)  # darkened skin has less chroma
    warmth = after[1].clip(PALEST * min(gain, 1) * lit, np.maximum(DEEPEST * lit, lit + 0.025))
    hue = q / i.clip(0.01)
    least, most = np.minimum(hue, SALLOW) - TURN, np.maximum(hue, RUDDY) + TURN
    return np.stack([warmth, after[2].clip(least * warmth, most * warmth)])


def _sky(before: Floats, after: Floats, gain: float) -> Floats:
    """As `_skin`, for a sky. Blue stays blue or teal, and cloud may also turn gold or red."""
    _, i, q = before
    warmth = np.minimum(after[1], np.maximum(WARMEST + 2 * i, PALEST * min(gain, 1) * i))
    cool, warm = (-warmth).clip(0), warmth.clip(0)
    own = q * ((warmth * i + 1e-3) / (i * i + 1e-3)).clip(0, 1)  # its own hue is always allowed
    least = TEAL * cool + GOLD * warm - GREEN * (1 - np.abs(warmth) / 0.1).clip(0)
    most = VIOLET * cool + ROSE * warm + PINK
    return np.stack([warmth, after[2].clip(np.minimum(least, own), np.maximum(most, own))])


@functools.cache
def _members() -> tuple[_Members, _Members]:
    """The nodes that may be skin, and those that may be blue sky or cloud."""
    luma, i, q = nodes().T
    angle, chroma, skin = np.degrees(np.arctan2(q, i)), np.hypot(i, q), _skin_likeness(nodes())
    blue = np.interp(np.abs(angle), (105, 135), (0, 1)) * np.interp(luma, (0.05, 0.18), (0, 1))
    cloud = np.interp(chroma, (0.06, 0.14), (1, 0)) * np.interp(luma, (0.35, 0.6), (0, 1))

    def members(shares: Floats) -> _Members:
        indices = np.flatnonzero(shares)
        return _Members(indices, np.ascontiguousarray(nodes()[indices].T), shares[indices])

    return members(skin), members((np.maximum(blue, cloud) * (1 - skin**2)).astype("f"))
