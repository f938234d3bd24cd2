"""Made-up styles for the gallery, each with one kind of mark."""

import numpy as np
from PIL import Image, ImageDraw

SIDE = 1024  # they are drawn at twice their size


def ink() -> Image.Image:
    rng, page = np.random.default_rng(0), Image.new("RGB", (SIDE, SIDE), "#f3ecdc")
    pen = ImageDraw.Draw(page)
    for x, y in rng.uniform(-50, SIDE + 50, (150, 2)):
        reach, gap = rng.uniform(25, 70), rng.uniform(7, 16)
        for i in range(rng.integers(4, 10)):
            left = x + gap * i
            pen.line([left - reach, y + reach, left + reach, y - reach], "#1d1a22", 4)
    return page.reduce(2)


def dabs() -> Image.Image:
    rng, page = np.random.default_rng(1), Image.new("RGB", (SIDE, SIDE), "#f6e7c8")
    pen = ImageDraw.Draw(page)
    inks = "#26214d", "#6a3a8c", "#d9485a", "#f28c3b", "#f7d15c", "#fdf6e3"
    for x, y, radius in rng.uniform((0, 0, 7), (SIDE, SIDE, 15), (9000, 3)):
        tone = 2.5 + 2.2 * np.sin(x / 170 + y / 110) + rng.normal(0, 0.8)
        pen.circle((x, y), radius, inks[round(np.clip(tone, 0, 5))])
    return page.reduce(2)


def glass() -> Image.Image:
    rng, page = np.random.default_rng(2), Image.new("RGB", (SIDE, SIDE), "#15151c")
    pen = ImageDraw.Draw(page)
    inks = "#123c69", "#1f8a9e", "#8fd3c7", "#f4f1de", "#e9b44c", "#b8352c"
    for centre in rng.uniform(0, SIDE, (900, 2)):
        corners = (centre + rng.normal(0, 60, (3, 2))).ravel().tolist()
        pen.polygon(corners, inks[rng.integers(6)], "#15151c", 5)
    return page.reduce(2)
