"""Drawings and prints."""

import cv2
import numpy as np

from drawing.scene import (
    HEIGHT,
    WIDTH,
    X,
    Y,
    blur,
    line,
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


def paper(rng, colour):
    return rgb(colour) * (1 + 0.008 * noise(rng, 2.5) + 0.004 * noise(rng, 60, 3))[..., None]


def hatching(rng, wanted, count, length, width, angles, gap):
    """From 0 to 1: bundles of parallel strokes, each where `wanted` is true."""
    page = np.zeros((HEIGHT, WIDTH), np.uint8)
    for x, y in places(rng, count):
        points = path(rng, angles, x, y, length * rng.uniform(0.6, 1.3), rng.normal(0, 0.1))
        aside = 1j * np.exp(1j * angles[y, x]) * gap
        if wanted[y, x] and not page[max(y - gap, 0) : y + gap, max(x - gap, 0) : x + gap].any():
            for i in range(-2, 3):
                shifted = points + aside * (i + rng.normal(0, 0.12) + 1j * rng.normal(0, 0.7))
                line(page, shifted, int(rng.uniform(150, 255)), width)
    return blur(page / 255, 0.7)


def outlines(rng, width):
    """Only where the tone changes: a line across an even area would turn up in every sky."""
    depth, tone = wobbled(rng, scene().depth, 60, 1.6), blur(scene().dark, 2)
    contrast = blur(cv2.morphologyEx(tone, cv2.MORPH_GRADIENT, np.ones((15, 15))), 4)
    widths = width * (1 + 0.35 * noise(rng, 50)) * step(contrast - 0.16, 0.14)
    return step(widths - depth - 0.75 * (widths < 0.5), 1.5)


def pencil(rng):
    dark, slant = scene().dark, -0.9 + 0.2 * noise(rng, 300)
    load = 0.9 * blur(dark, 2) ** 4 + 0.8 * outlines(rng, 2.4) + 0.4 * outlines(rng, 1.2)
    for least in np.arange(0.14, 0.9, 0.13):
        angles = scene().angle if 0.4 < least < 0.5 or least > 0.7 else slant + rng.normal(0, 0.15)
        strokes = hatching(rng, dark > least, 1200, 100, 3, angles, 11)
        load += (
            strokes * step(wobbled(rng, dark, 12, 3) - least + 0.04, 0.12) * (0.27 + 1.1 * least**2)
        )
    load *= np.clip(1 + 0.3 * noise(rng, 2), 0, None)
    return mix(paper(rng, "#f7f4ec"), rgb("#1f2026"), 1 - np.exp(-1.35 * load))


def ink(rng):
    dark = scene().dark
    load = np.maximum(outlines(rng, 2.6), step(dark - 0.84 + 0.02 * noise(rng, 7), 0.02))
    slant = -0.9 + 0.25 * noise(rng, 250)
    for least, angles in ((0.34, scene().angle), (0.58, slant), (0.7, slant + 1.4)):
        strokes = hatching(rng, dark > least, 9000, 80, 2, angles, 11)
        strokes *= step(wobbled(rng, dark, 10, 2) - least + 0.02, 0.08)
        load = np.maximum(load, step(strokes - 0.42 + 0.06 * noise(rng, 3), 0.3))
    return mix(paper(rng, "#f6efdd"), rgb("#14131c"), load)


def charcoal(rng):
    dark, page = scene().dark, np.zeros((HEIGHT, WIDTH), np.uint8)
    for x, y in places(rng, 9000):
        points = path(rng, scene().angle, x, y, rng.uniform(30, 90), rng.normal(0, 0.3))
        line(page, points, 255 * float(dark[y, x] + rng.normal(0, 0.1)), int(rng.integers(4, 15)))
    load = 0.7 * blur(page / 255, 1) + 0.4 * dark + 0.55 * outlines(rng, 3.5) - 0.13
    grains = step(load - 0.5 + 0.17 * noise(rng, 3, 2), 0.5)
    return mix(paper(rng, "#f1ede4"), rgb("#121112"), 0.6 * grains + 0.4 * load)


def woodcut(rng):
    dark, depth = scene().dark, wobbled(rng, blur(scene().depth, 2.5), 40, 1.2)
    ridges = abs(depth / 17 % 1 - 0.5) * 2
    cover = (dark - 0.19) / 0.64 + 0.1 * noise(rng, 16, 2) * (dark > 0.16)
    load = step(cover - ridges - 0.04, 0.16) * step(depth - 7, 2)
    load = np.maximum(load, outlines(rng, 4))
    load *= 1 - 0.5 * step(noise(rng, 2, 1, 9) + 0.5 * noise(rng, 90) - 2.3, 0.6)
    return mix(paper(rng, "#f0e4c8"), rgb("#1a1512"), load)


def woodblock(rng):
    """Flat inks within a key block's outlines, as in Japanese prints."""
    names = "15213b 27497a 5f8fb0 aac6cf dedbc8 f3e9d0 e9c79b d9a05b c1452f"
    names += " b5835f 7d4a35 4a3a38 9c9c80 3f5c50"
    inks = np.stack([rgb(f"#{x}") for x in names.split()])
    colours = scene().colours + 0.03 * noise(rng, 14, 2, 5)[..., None]
    flat = inks[((colours[:, :, None] - inks) ** 2).sum(3).argmin(2)]
    page = (0.8 * blur(flat, 0.8) + 0.2 * colours) * (1 + 0.025 * noise(rng, 3, 2, 8))[..., None]
    ripples = step(0.1 - abs(blur(scene().depth, 2) / 22 % 1 - 0.5), 0.08)
    ripples *= step(noise(rng, 70) + 3 * scene().dark - 1.9, 0.5)
    return mix(page, rgb("#161c30"), np.maximum(outlines(rng, 2.8), 0.8 * ripples))


def screen(cover, pitch, angle=0.0):
    """From 0 to 1: dots on a honeycomb, which looks much the same however it is turned."""
    turns = angle + np.arange(3) * np.pi / 3
    waves = sum(np.cos((X * np.cos(x) + Y * np.sin(x)) * 2 * np.pi / pitch) for x in turns)
    ranks = np.interp(waves, np.quantile(waves, np.linspace(0, 1, 64)), np.linspace(1, 0, 64))
    return blur(cover > ranks, 0.9)


def halftone(rng):
    dark = scene().dark
    load = np.maximum(screen((dark - 0.03) * 1.2, 15, 0.3), outlines(rng, 2.2))
    return mix(paper(rng, "#f2ecdc"), rgb("#1b1a20"), load)


def comic(rng):
    """Dots of deeper ink over flat colours, and black outlines."""
    colours = saturated(scene().colours, 1.35)
    dots = screen(0.08 + 0.55 * scene().dark, 14, 0.3) * step(scene().dark - 0.1, 0.08)
    page = mix(colours**0.55, 0.95 * colours**1.8, dots) * paper(rng, "#fff8e6")
    black = np.maximum(outlines(rng, 3.4), step(scene().dark - 0.83, 0.02))
    return mix(page, rgb("#14121c"), black)
