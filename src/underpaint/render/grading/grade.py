"""A grade: a smooth change of colours, as 21 x 3 weights of a fixed basis in YIQ.

Y is luma, I runs from teal to orange, where skin lies, and Q from green to purple. The first nine
rows are what nine even greys become: the tone curve and the split toning. The others give what each
half of the I and Q axes adds in the shadows, middle and lights. A mean of grades is a grade.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from underpaint.media.cube import lattice

type Floats = NDArray[np.float32]
type Grade = Floats

TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]], "f").T
TO_RGB = np.linalg.inv(TO_YIQ)
GREYS = 9
ZONES = 3
NODES = 33  # along each axis of a grade's table
LEAST_SLOPE = 0.45  # of the tone curve, so that no shadow or light loses its detail
SHARED = (0.5, 1)  # of a grade; a photo seems to have less than the first by chance
IDENTITY: Grade = np.vstack(
    [
        np.linspace(0, 1, GREYS)[:, None] * [1, 0, 0],
        np.repeat([[0, 1, 0], [0, 0, 1], [0, -1, 0], [0, 0, -1]], ZONES, 0),
    ]
).astype(np.float32)


def hats(luma: Floats, count: int) -> Floats:
    """The weights (..., count) that interpolate linearly between evenly spaced lumas."""
    return np.maximum(1 - np.abs(luma[..., None] * (count - 1) - np.arange(count, dtype="f")), 0)


def basis(colours: Floats) -> Floats:
    """(..., 21) for YIQ colours (..., 3). Its product with a grade is the graded YIQ."""
    luma, chroma = colours[..., 0].clip(0, 1), colours[..., 1:]
    halves = np.maximum(np.concatenate([chroma, -chroma], -1), 0)
    zoned = halves[..., None] * hats(luma, ZONES)[..., None, :]
    return np.concatenate([hats(luma, GREYS), zoned.reshape(*luma.shape, -1)], -1)


def fit(before: Floats, after: Floats, weights: Floats, prior: Grade, stiffness: float) -> Grade:
    """The grade that best takes YIQ colours (n, 3) to others, by ridge regression.

    Its difference from `prior` is held smooth, and small where the colours say nothing.
    """
    x = basis(before)
    weighted = x.T * (weights / weights.sum())
    normal = weighted @ x + stiffness * _roughness()
    return prior + np.linalg.solve(normal, weighted @ (after - x @ prior)).astype(np.float32)


def remaining(wanted: Grade, present: Grade) -> Grade:
    """What is left to do of the `wanted` grade, for a photo that has the `present` one already.

    Only what the two share is taken off, so that a warm look does not make a warm photo orange.
    """
    change, had = wanted - IDENTITY, present - IDENTITY
    done = IDENTITY.copy()
    for part in (np.s_[:GREYS, 0], np.s_[:GREYS, 1:], np.s_[GREYS:]):  # tone, tint and chroma
        share = np.vdot(had[part], change[part]) / (np.vdot(change[part], change[part]) + 1e-6)
        done[part] += np.interp(share, SHARED, (0, 1)) * change[part]
    probes = basis((np.indices((GREYS, 3, 3), "f").reshape(3, -1).T - (0, 1, 1)).astype("f") / 8)
    return fit(probes @ done, probes @ wanted, np.ones(len(probes), "f"), wanted, 0.003)


def keeping_detail(grade: Grade) -> Grade:
    """The grade with a tone curve that rises everywhere, from black or above to white or below."""
    ramp = LEAST_SLOPE * IDENTITY[:GREYS, 0]
    rest, result = grade[:GREYS, 0] - ramp, grade.copy()
    rising = (np.maximum.accumulate(rest) + np.minimum.accumulate(rest[::-1])[::-1]) / 2
    result[:GREYS, 0] = ramp + rising.clip(0, 1 - LEAST_SLOPE)
    return result


def saturation(grade: Grade) -> float:
    """The gain of chroma in the middle tones, on the axis that keeps most: 0 in a monochrome."""
    return float(np.linalg.norm(grade[GREYS + 1 :: ZONES, 1:], axis=1).max())


@functools.cache
def nodes() -> Floats:
    """The YIQ (n, 3) of a table's nodes, with red running fastest."""
    return lattice(NODES).reshape(-1, 3) @ TO_YIQ


def at_nodes(grade: Grade) -> Floats:
    """The graded YIQ of `nodes`."""
    return _node_basis() @ grade


def in_gamut(colours: Floats) -> Floats:
    """RGB in [0, 1] for YIQ (n, 3). Chroma gives way and luma stays, as clipping loses detail."""
    luma, chroma = colours[:, 0].clip(0, 1), TO_RGB[1:].T @ colours[:, 1:].T
    room = np.minimum((1 - luma) / chroma.max(0).clip(1e-6), luma / (-chroma.min(0)).clip(1e-6))
    return np.asarray((luma + chroma * np.minimum(room, 1)).clip(0, 1).T)


@functools.cache
def _node_basis() -> Floats:
    return basis(nodes())


@functools.cache
def _roughness() -> NDArray[np.float64]:
    """The ridge's matrix. It charges for bends in the curves, and for zones that differ."""
    bends, steps = np.diff(np.eye(GREYS), 2, 0), np.diff(np.eye(ZONES), 1, 0)
    ridge = np.diag([0.02] * GREYS + [0.002] * (4 * ZONES))
    ridge[:GREYS, :GREYS] += bends.T @ bends
    ridge[GREYS:, GREYS:] += 0.02 * np.kron(np.eye(4), steps.T @ steps)
    return ridge
