"""Paints and pastel."""

import cv2
import numpy as np

from drawing.lines import outlines, paper
from drawing.scene import (
    HEIGHT,
    WIDTH,
    blur,
    line,
    lit,
    mix,
    noise,
    path,
    places,
    rgb,
    saturated,
    scene,
    step,
    wobbled,
)


def varied(rng, colour, light, hue):
    """A colour as a painter might mix it, from 0 to 255."""
    return (255 * (colour + rng.normal(0, light) + rng.normal(0, hue, 3)).clip(0, 1)).tolist()


def watercolour(rng):
    """Clear washes that dry darker at their edges, and settle in the paper's grain."""
    density = -np.log(0.06 + 0.94 * scene().colours)
    total = 0.12 * blur(density, 7)
    for least in (0.1, 0.2, 0.34, 0.48, 0.62, 0.74):
        pigment = wobbled(rng, density, 40, 3)
        wet = step(wobbled(rng, scene().dark, 30, 3) + 0.1 * noise(rng, 70, 4) - least, 0.012)
        rim = (wet - blur(wet, 4)).clip(0) * 2.6
        tint = np.dstack([1 + 0.2 * noise(rng, 80, 2) for _ in range(3)])
        flow = (wet + rim) * (1 + 0.25 * noise(rng, 45, 4))
        total += (0.3 - 0.24 * least) * flow[..., None] * pigment * tint
    gaps = step(2.5 * noise(rng, 35, 3) + 0.2 - wobbled(rng, scene().depth, 20, 2), 1.5)
    total *= ((1 - 0.9 * gaps * (scene().dark < 0.6)) * (1 + 0.08 * noise(rng, 5, 2)))[..., None]
    return paper(rng, "#fdfaf2") * np.exp(-total)


def wash(rng):
    """Brush and ink."""
    grey = (watercolour(rng) @ np.float32([0.3, 0.59, 0.11])) ** 1.15
    brush = outlines(rng, 4) * step(noise(rng, 70) + 0.4 * noise(rng, 3) + 0.3, 0.6)
    return mix(rgb("#101216"), rgb("#fbf6e9"), 1.08 * grey * (1 - 0.9 * brush))


def pointillism(rng):
    colours = 0.97 * saturated(scene().colours ** 0.9, 1.35)
    page = np.uint8(255 * (0.75 * colours + 0.22))
    for x, y in places(rng, 19000):
        colour = varied(rng, colours[y, x], 0.075, 0.035 if rng.random() < 0.8 else 0.1)
        axes = int(16 * rng.uniform(7.5, 10)), int(16 * rng.uniform(6, 7.5))
        angle = float(np.degrees(scene().angle[y, x] + rng.normal(0, 0.4)))
        cv2.ellipse(page, (16 * x, 16 * y), axes, angle, 0, 360, colour, -1, cv2.LINE_AA, 4)
    return page / 255 * paper(rng, "#fffdf6")


def impasto(rng):
    """Thick strokes of oil, each a row of bristle marks."""
    colours, depth = scene().colours, scene().depth
    page, height = np.uint8(255 * colours), np.zeros((HEIGHT, WIDTH), np.uint8)
    for count, broadest in ((3500, 34), (2600, 20)):
        for x, y in places(rng, count):
            width = min(broadest * rng.uniform(0.6, 1), 9 + 1.2 * depth[y, x])
            points = path(rng, scene().angle, x, y, 25 + 2 * width, rng.normal(0, 0.25))
            along = (points[-1] - points[0]) / abs(points[-1] - points[0])
            colour = np.float32(varied(rng, colours[y, x], 0.055, 0.025)) / 255
            level = rng.uniform(60, 200)
            for offset in np.arange(-width / 2, width / 2, 3):
                bristle = points + along * (1j * offset + rng.normal(0, 2.5))
                line(page, bristle, varied(rng, colour, 0.015, 0.004), 4)
                line(height, bristle, level + rng.normal(0, 14), 4)
    return lit(page / 255, blur(height, 1.3) / 22, 0.26)


def pastel(rng):
    colours = scene("dusk").colours ** 1.1
    page = np.uint8(255 * colours)
    slant = np.where(scene().depth < 16, scene().angle, -0.8 + 0.3 * noise(rng, 200))
    for x, y in places(rng, 15000):
        points = path(rng, slant, x, y, rng.uniform(25, 70), rng.normal(0, 0.15))
        line(page, points, varied(rng, colours[y, x], 0.075, 0.04), int(rng.integers(4, 12)))
    page = mix(blur(page / 255, 1), 0.45 * colours**2, 0.6 * outlines(rng, 2.5))
    return mix(page, rgb("#a79684"), 0.4 * step(noise(rng, 3.2) - 1, 1.2))
