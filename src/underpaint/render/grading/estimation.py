"""Estimating a picture's grade from a summary of its colours, with the network in models/grade.

The network is a small perceptron, which NumPy runs sooner than an engine could compile it.
"""

import functools
from pathlib import Path

import numpy as np
lazy import cv2

from underpaint.media.arrays import Pixels, scaled, size_of
from underpaint.models.folder import SHIPPED
from underpaint.render.grading.grade import IDENTITY, TO_YIQ, Floats, Grade, hats

WEIGHTS = SHIPPED / "grade" / "weights.npz"
SIDE = 256  # pictures are summarised at about this area, as in training
GAP = 3  # pixels between the two of a pair
PAIRS = 8192
QUANTILES = np.array([0.001, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 0.999])
MOMENTS = 12  # the leading numbers of a summary, which follow from the mean and covariance alone
_ANGLES = np.arange(12, dtype="f") * np.pi / 6
_HUES = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], 1)


def grade_of(picture: Pixels, weight: Pixels, weights: Path = WEIGHTS) -> Grade:
    """The grade that would give an ordinary photo this one's look. `weight` is uint8 (H, W)."""
    size = scaled(size_of(picture), min(1.2 * SIDE / weight.size**0.5, 1))
    small, counts = (cv2.resize(x, size, interpolation=cv2.INTER_AREA) for x in (picture, weight))
    pairs = sample_pairs(np.asarray(small), PAIRS, np.random.default_rng(0), np.asarray(counts))
    return _predict(network_input(summary(pairs), whole=True), weights)


def grade_of_moments(mean: Floats, covariance: Floats) -> Grade:
    """A more cautious estimate, from only the mean (3,) and covariance (3, 3) of RGB in [0, 1]."""
    found = np.zeros(len(load_weights(WEIGHTS)["centre"]) - 1, np.float32)
    found[:MOMENTS] = _moments(mean @ TO_YIQ, TO_YIQ.T @ covariance @ TO_YIQ)
    return _predict(network_input(found, whole=False), WEIGHTS)


def sample_pairs(
    picture: Pixels, count: int, rng: np.random.Generator, weight: Pixels | None = None
) -> Floats:
    """RGB in [0, 1] as (2, count, 3): random pixels, and a near neighbour of each."""
    height, width = picture.shape[:2]
    chances = None if weight is None else (x := weight.ravel() + 1e-9) / x.sum()
    rows, columns = np.divmod(rng.choice(height * width, count, p=chances), width)
    down, across = rng.integers(2, size=(2, count)) * 2 * GAP - GAP
    beside = (rows + down).clip(0, height - 1), (columns + across).clip(0, width - 1)
    first, second = picture[rows, columns], picture[beside]
    if weight is not None:
        second = np.where(weight[beside][:, None] > 0, second, first)
    return np.asarray(np.stack([first, second]) / np.float32(255), np.float32)


def summary(pairs: Floats) -> Floats:
    """A few hundred numbers on the colours of `sample_pairs`, which tell a cast from a subject."""
    rgb = np.ascontiguousarray(pairs.reshape(-1, 3).T)
    yiq, count = TO_YIQ.T @ rgb, rgb.shape[1]
    luma, chroma = yiq[0], yiq[1:]
    strength = np.hypot(*chroma)
    mean, covariance = yiq.mean(1), np.cov(yiq, dtype=np.float32)
    along = _HUES @ chroma
    ranked = np.sort(np.vstack([rgb, luma, strength, along[:6]]))
    quantiles = ranked[:, (QUANTILES * count).astype(int)]

    # The chroma of groups of pixels: by luma, the darkest and lightest, and those on edges.
    steps = yiq[:, : count // 2] - yiq[:, count // 2 :]
    edges = np.tile(np.abs(steps[0]), 2)
    extremes = np.vstack([luma <= quantiles[3, 1:4, None], luma >= quantiles[3, -4:-1, None]])
    groups = np.vstack([hats(luma, 6).T, extremes, edges, edges * luma**2, edges * (1 - luma) ** 2])
    totals = groups.sum(1, keepdims=True)
    sums = groups @ np.vstack([yiq, chroma**2]).T / (totals + 0.5)
    spreads = np.sqrt(np.maximum(sums[:, 3:] - sums[:, 1:3] ** 2, 0))

    # The chroma that luma does not explain is none in a monochrome, however that is toned.
    bands = groups[:6]
    normal = bands @ bands.T + np.eye(6, dtype="f") / 100
    residue = chroma - np.linalg.solve(normal, bands @ chroma.T).T @ bands
    stray = np.sort(np.hypot(*residue))[(QUANTILES[5:] * count).astype(int)]
    parts = (
        _moments(mean, covariance),
        quantiles[:4],
        _compressed(quantiles[4:]),
        np.sqrt(totals / count),
        sums[:, 0],
        _compressed(sums[:, 1:3]),
        _compressed(spreads),
        np.log(stray + 0.002),
        _factors(residue @ residue.T / count),
        _factors(steps @ steps.T / (count // 2)),
        np.sqrt((along > np.maximum(0.94 * strength, 0.03)).mean(1)),
    )
    return np.concatenate([np.ravel(x) for x in parts], dtype=np.float32)


def network_input(summaries: Floats, whole: bool) -> Floats:
    """Summaries with a last number that says whether they are `whole`, or only their moments."""
    flag = np.full((*summaries.shape[:-1], 1), whole, np.float32)
    return np.concatenate([summaries, flag], -1)


def _moments(mean: Floats, covariance: Floats) -> Floats:
    return np.concatenate([mean[:1], _compressed(mean[1:]), _factors(covariance)])


def _factors(covariance: Floats) -> Floats:
    """The entries of the Cholesky factor."""
    lower = np.linalg.cholesky(covariance + 1e-6 * np.eye(len(covariance)))
    return _compressed(lower.ravel().astype(np.float32))


def _compressed(chroma: Floats) -> Floats:
    """Faint colours say the most of a grade, so they get the most room."""
    return np.asarray(np.arcsinh(chroma * 30), np.float32)


def _predict(given: Floats, weights: Path) -> Grade:
    network = load_weights(weights)
    x = ((given - network["centre"]) / network["scale"]).clip(-6, 6)
    x[MOMENTS:-1] *= given[-1]
    for layer in range(3):
        x = network[f"weight{layer}"] @ (np.maximum(x, 0) if layer else x) + network[f"bias{layer}"]
    return np.asarray(IDENTITY + x.reshape(IDENTITY.shape))


@functools.cache
def load_weights(weights: Path) -> dict[str, Floats]:
    with np.load(weights) as file:
        return {name: x.astype(np.float32) for name, x in file.items()}
