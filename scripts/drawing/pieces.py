"""Pictures made of pieces."""

import cv2
import numpy as np

from drawing.scene import (
    HEIGHT,
    WIDTH,
    blur,
    depth_in,
    lit,
    mix,
    noise,
    places,
    rgb,
    saturated,
    scene,
    step,
    wobbled,
)


def nearest(seeds):
    """Each pixel's number: that of the nearest of these columns and rows."""
    free = np.ones((HEIGHT, WIDTH), np.uint8)
    free[*np.transpose(seeds)[::-1]] = 0
    return cv2.distanceTransformWithLabels(free, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1]


def spaced(candidates, gap):
    """Those of the places that are no nearer than `gap` to one that was taken before."""
    taken, kept = np.zeros((HEIGHT, WIDTH), np.uint8), []
    for x, y in candidates:
        if not taken[y, x]:
            kept.append((x, y))
            cv2.circle(taken, (x, y), gap, 1, -1)
    return kept


def filled(rng, pieces, palette, light, hue):
    """Each piece in about the mean colour of the scene beneath it."""
    numbers = np.unique(pieces, return_inverse=True)[1]
    sums = [np.bincount(numbers.ravel(), x.ravel()) for x in cv2.split(scene(palette).colours)]
    means = np.transpose(sums / np.bincount(numbers.ravel()))
    means *= 1 + rng.normal(0, light, (len(means), 1)) + rng.normal(0, hue, means.shape)
    return np.float32(means.clip(0, 1))[numbers]


def mosaic(rng):
    """Rows of stones that follow the outlines, as the Romans laid them."""
    side = 26
    middles = np.argwhere(abs(scene().depth % side - side / 2) < 0.7)[:, ::-1]
    pieces = nearest(spaced(middles.tolist(), side - 3))
    depth = wobbled(rng, depth_in(pieces), 12, 0.7)
    stones = (
        filled(rng, pieces, "earth", 0.1, 0.03) ** 1.15
        * 1.15
        * (1 + 0.025 * noise(rng, 6, 2))[..., None]
    )
    inside = step(blur(depth, 1.3) - 1.9, 1.2)
    grout = 0.42 * blur(stones, 8) + 0.12 * rgb("#8a8072")
    return lit(mix(grout, stones, inside), 2.5 * blur(inside, 1.5), 0.22)


def stained_glass(rng):
    pieces = nearest(spaced(places(rng, 5000), 44)) + 4096 * np.int32(scene().shapes)
    depth = depth_in(pieces)
    colours = saturated(filled(rng, pieces, "day", 0.08, 0.04) ** 0.7, 1.9)
    thickness = 1 + 0.1 * noise(rng, 16, 3, 2) + 0.6 * np.exp(-depth / 7)
    glass = colours.clip(0.01, 0.99) ** thickness[..., None]
    return mix(rgb("#141318"), glass, step(blur(depth, 1.2) - 3.2, 1.3))
