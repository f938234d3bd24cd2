"""The grade that comes nearest to giving a photo the palette of a like scene."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint.render.grading.grade import GREYS, IDENTITY, Floats, Grade, basis, fit, hats
from underpaint.render.grading.memory import GOLD, ROSE, VIOLET, WARMEST

BANDS = 5  # of luma's rank. Like scenes have like things in each: the sky is among the lights
MOST_GAIN = 1.7  # of chroma; more brings out noise and JPEG's blocks
RIDGE = 0.001  # squared chroma; fainter colours are hardly turned
COOLEST = -0.11  # the I of greys; under a bluer cast, warm things would stand out as patches
DIMMEST = 0.72  # of white; dimmed further, a white sky is mud
MOST_SLOPE = 2.2  # of the tone curve, for the same reason


def palette_grade(photo: Floats, reference: Floats, grade: Grade) -> Grade:
    """Both are as many YIQ colours (n, 3), sorted by luma. Black stays as `grade` has it."""
    bands = hats(np.linspace(0, 1, len(photo), dtype="f"), BANDS)
    trends = bands @ np.linalg.lstsq(bands, np.hstack([photo[:, 1:], reference[:, 1:]]))[0]
    ours, theirs = photo[:, 1:] - trends[:, :2], reference[:, 1:] - trends[:, 2:]
    chroma = trends[:, 2:] + ours @ _transport(np.cov(ours.T), np.cov(theirs.T))
    after = np.column_stack([reference[:, 0], chroma]).astype(np.float32)
    found = fit(photo, after, np.ones(len(photo), "f"), grade, 0.1)
    tame = _tamed(found.copy(), grade)
    # What the greys were spared goes to the coloured things: leaves turn, and trunks stay.
    terms = basis(photo)
    spared, hues = terms @ (found - tame)[:, 1:], terms[:, GREYS:]
    spared[:, 1] = spared[:, 1].clip(0)  # but not green, which would reach red clouds
    ridge = RIDGE * len(photo) * np.eye(hues.shape[1], dtype="f")
    tame[GREYS:, 1:] += np.linalg.solve(hues.T @ hues + ridge, hues.T @ spared)
    return tame


def _tamed(found: Grade, grade: Grade) -> Grade:
    """Held to what light does: it is warm or cool, not green or pink, and leaves white bright."""
    tones, casts = found[:GREYS, 0], found[:GREYS, 1:]  # views, which are changed in place
    tones[0] = min(tones[0], grade[0, 0])
    for n in range(1, GREYS):
        tones[n] = min(tones[n], tones[n - 1] + MOST_SLOPE / (GREYS - 1))
    tones[:] = np.maximum(tones, DIMMEST * IDENTITY[:GREYS, 0] ** 2)
    casts *= COOLEST / np.minimum(casts[:, :1], COOLEST)
    casts *= WARMEST / np.maximum(casts[:, :1], WARMEST)
    warm, cool, own = casts[:, 0].clip(0), (-casts[:, 0]).clip(0), grade[:GREYS, 2]
    least, most = own.clip(max=0) + GOLD * warm, own.clip(0) + ROSE * warm + VIOLET * cool
    casts[:, 1] = casts[:, 1].clip(least, most)
    found[GREYS:, 0] = found[GREYS:, 0].clip(-0.4, 0.4)
    return found


def _transport(source: NDArray[Any], target: NDArray[Any]) -> Floats:
    """Monge and Kantorovich's linear map between two covariances, with its gain limited."""

    def power(matrix: NDArray[Any], exponent: float, most: float = np.inf) -> Floats:
        values, vectors = np.linalg.eigh(matrix)
        return np.asarray(vectors * np.minimum(values.clip(1e-16) ** exponent, most) @ vectors.T)

    root = power(source + 1e-5 * np.eye(2), 0.5)
    inverse = np.linalg.inv(root)
    return power(inverse @ power(root @ target @ root, 0.5) @ inverse, 1, MOST_GAIN)
