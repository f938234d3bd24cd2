"""Random grades, each a chain of a colourist's tools, for the network to learn to recognise."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from underpaint.render.grading.grade import TO_RGB, TO_YIQ, Floats

type Tool = Callable[[Floats, Generator], Floats]  # on RGB as (3, n)

UNGRADED = 0.06
LUMA = TO_YIQ[:, 0]


def random_grade(colours: Floats, rng: Generator) -> Floats:
    """RGB in [0, 1] as (n, 3), through one random grade."""
    x = np.ascontiguousarray(colours.T)
    if rng.random() >= UNGRADED:
        for tool, chance in TOOLS:
            if rng.random() < chance:
                x = tool(x, rng).astype(np.float32).clip(0, 1)
    return x.T


def _tint(rng: Generator, spread: float) -> Floats:
    """A colour (3, 1) without luma. Warm and cool ones are likelier than green and purple."""
    return (rng.normal(0, spread, 2) * [1, 0.7] @ TO_RGB[1:])[:, None].astype(np.float32)


def _balance(x: Floats, rng: Generator) -> Floats:
    return x * np.exp(_tint(rng, 0.06))


def _exposure(x: Floats, rng: Generator) -> Floats:
    """With lights that clip, or that roll off as on film."""
    gain = float(np.exp(rng.normal(-0.01, 0.12)))
    return x * gain if rng.random() < 0.6 else x * gain**2 / (1 + (gain**2 - 1) * x)


def _contrast(x: Floats, rng: Generator) -> Floats:
    """An S-curve about a random pivot."""
    power, pivot = float(np.exp(rng.normal(0.03, 0.24))), rng.uniform(0.35, 0.6)
    dark, light = pivot * (x / pivot) ** power, (1 - pivot) * ((1 - x) / (1 - pivot)) ** power
    return np.asarray(dark / (dark + light))


def _channel_curves(x: Floats, rng: Generator) -> Floats:
    """A bow and an S in each channel, as in cross-processing."""
    bow, twist = rng.normal(0, [[[0.13]], [[0.22]]], (2, 3, 1)).astype(np.float32)
    return np.asarray(x + x * (1 - x) * (bow + twist * (2 * x - 1)))


def _crosstalk(x: Floats, rng: Generator) -> Floats:
    """Dyes that leak into each other, and leave greys grey."""
    leak = rng.normal(0.02, 0.07, (3, 3)).astype(np.float32)
    return x + (leak - np.diag(leak.sum(1))) @ x


def _saturation(x: Floats, rng: Generator) -> Floats:
    """With vibrance, which moves dull colours more than vivid ones."""
    luma, vibrance = LUMA @ x, rng.normal(0, 0.15) * (1 - np.ptp(x, axis=0))
    return np.asarray(luma + (x - luma) * np.exp(rng.normal(-0.08, 0.36) + vibrance))


def _one_hue(x: Floats, rng: Generator) -> Floats:
    """Turn, dull and darken one range of hues, such as the greens."""
    luma, i, q = TO_YIQ.T @ x
    angle, strength = rng.uniform(0, 2 * np.pi), np.hypot(i, q)
    near = np.maximum((i * np.cos(angle) + q * np.sin(angle)) / (strength + 0.01), 0) ** 2
    gain, turn = 1 + near * rng.uniform(-0.7, 0.3), near * rng.normal(0, 0.3)
    luma = luma + near * strength * rng.normal(0, 0.2)
    return TO_RGB.T @ np.stack([luma, gain * (i - turn * q), gain * (q + turn * i)])


def _teal_and_orange(x: Floats, rng: Generator) -> Floats:
    """Hues are drawn to two poles, with teal in the shadows and warmth in the lights."""
    luma, i, q = TO_YIQ.T @ x
    amount = rng.uniform(0.5, 1)
    warmth = (i + amount * rng.uniform(0, 0.8) * np.minimum(q, 0)) * rng.uniform(0.9, 1.4)
    warmth += amount * (rng.uniform(0, 0.07) * luma - rng.uniform(0.02, 0.14) * (1 - luma))
    poles = rng.uniform(0.1, 0.6) * np.minimum(warmth, 0) - 0.12 * np.maximum(warmth, 0)
    return TO_RGB.T @ np.stack([luma, warmth, q + amount * (poles - q)])


def _bleach_bypass(x: Floats, rng: Generator) -> Floats:
    luma = LUMA @ x
    hard = luma + rng.uniform(0.3, 1) * (luma * luma * (3 - 2 * luma) - luma)
    return np.asarray(hard + (x - luma) * rng.uniform(0.2, 0.55))


def _split_tones(x: Floats, rng: Generator) -> Floats:
    luma = LUMA @ x
    middle = _tint(rng, 0.012) * 4 * luma * (1 - luma)
    return x + _tint(rng, 0.03) * (1 - luma) + middle + _tint(rng, 0.03) * luma


def _monochrome(x: Floats, rng: Generator) -> Floats:
    """Black and white through a filter; plain, sepia, or toned in any colour."""
    luma = (LUMA + rng.normal(0, 0.08) * np.array([1, -0.5, -0.5], "f")) @ x
    sepia = (rng.uniform(0.03, 0.17) * np.array([1, rng.normal(-0.1, 0.15)]) @ TO_RGB[1:])[:, None]
    tone = (np.zeros((3, 1)), sepia, _tint(rng, 0.06))[rng.choice(3, p=[0.4, 0.4, 0.2])]
    shape = (4 * luma * (1 - luma), 1.6 * luma, np.sqrt(luma.clip(0)))[rng.integers(3)]
    return np.asarray(luma + tone * shape)


def _crush(x: Floats, rng: Generator) -> Floats:
    return 1 - (1 - x) * (1 + rng.uniform(0, 0.06))


def _fade(x: Floats, rng: Generator) -> Floats:
    """Lifted blacks: all along the curve, or only in its toe."""
    black = rng.uniform(0, 0.16) * (1 + _tint(rng, 0.12))
    return np.asarray(x + black * (1 - x) ** rng.choice([1, 1, 3]).item())


def _dim(x: Floats, rng: Generator) -> Floats:
    return x - rng.uniform(0, 0.14) * x**3


TOOLS: tuple[tuple[Tool, float], ...] = (  # in their order, each with its chance
    (_balance, 0.75),
    (_exposure, 0.75),
    (_contrast, 0.75),
    (_crosstalk, 0.2),
    (_channel_curves, 0.25),
    (_saturation, 0.75),
    (_one_hue, 0.3),
    (_bleach_bypass, 0.04),
    (_split_tones, 0.55),
    (_teal_and_orange, 0.14),
    (_monochrome, 0.08),
    (_crush, 0.12),
    (_fade, 0.42),
    (_dim, 0.15),
)
