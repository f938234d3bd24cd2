"""Data augmentation. Collections lean to muted oil paintings and to busy photos."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from underpaint.lab.data import Crop


def _busyness(painting: Image.Image) -> float:
    """The mean horizontal gradient. A crop of dark, smooth background teaches little."""
    return float(np.abs(np.diff(np.asarray(painting, np.float32), axis=1)).mean())


def vary_busier(crop: Crop, rng: np.random.Generator) -> Image.Image:
    """The busier of two crops, as it is, or bolder, recoloured, flattened or drawn over."""
    painting = max(crop(), crop(), key=_busyness)
    if rng.random() < 0.04:
        painting = _draw_over(painting, rng)
    if rng.random() < 0.04:
        flat = painting.filter(ImageFilter.MedianFilter(3)).quantize(int(rng.integers(3, 12)))
        painting = flat.convert("RGB").filter(ImageFilter.SMOOTH)
    if rng.random() < 0.2:
        painting = _turn_hue(painting, int(rng.integers(256)))
    if rng.random() < 0.6:
        painting = ImageEnhance.Color(painting).enhance(rng.uniform(0.8, 2) * (rng.random() > 0.06))
        painting = ImageEnhance.Brightness(painting).enhance(rng.uniform(0.9, 1.3))
        painting = ImageEnhance.Contrast(painting).enhance(rng.uniform(0.9, 1.5))
        painting = ImageEnhance.Sharpness(painting).enhance(rng.uniform(1, 2.5))
    return painting


def cut_out_sometimes(crop: Crop, rng: np.random.Generator, share: float) -> Image.Image:
    """A crop. In that share of cases, only parts of it, on a plain and often white backdrop."""
    photo = crop()
    if rng.random() >= share:
        return photo
    bumps = Image.fromarray(rng.random((5, 5), np.float32))
    heights = np.asarray(bumps.resize(photo.size, Image.Resampling.BICUBIC))
    kept = heights > np.quantile(heights, rng.uniform(0.4, 0.92))
    grey = rng.choice([rng.uniform(225, 255), rng.uniform(0, 255)])
    colour = grey + rng.normal(0, rng.choice([3, 40]), 3)
    shade = np.linspace(-1, 1, photo.height)[:, None, None] * rng.normal(0, rng.choice([0, 12]))
    backdrop = np.broadcast_to((colour + shade).clip(0, 255), (*kept.shape, 3)).astype(np.uint8)
    mask = Image.fromarray(kept).convert("L").filter(ImageFilter.SMOOTH)
    return Image.composite(photo, Image.fromarray(backdrop), mask)


def grade(crop: Crop, rng: np.random.Generator) -> Image.Image:
    """A crop as it is, or with one of the strong looks that people choose references for."""
    photo = crop()
    if rng.random() < 0.3:
        return photo
    if rng.random() < 0.25:
        photo = _turn_hue(photo, int(rng.normal(0, 30)))
    photo = ImageEnhance.Color(photo).enhance(rng.uniform(0.7, 2) * (rng.random() > 0.08))
    gammas = np.exp(rng.normal(0.1, 0.3) + rng.normal(0, rng.choice([0.05, 0.15, 0.4]), (3, 1)))
    photo = photo.point((255 * np.linspace(0, 1, 256) ** gammas).round().ravel().tolist())
    photo = ImageEnhance.Contrast(photo).enhance(rng.uniform(0.8, 1.3))
    return ImageEnhance.Sharpness(photo).enhance(rng.uniform(1, 1.6))


def _turn_hue(picture: Image.Image, turn: int) -> Image.Image:
    hue, *rest = picture.convert("HSV").split()
    return Image.merge("HSV", [hue.point(lambda h: (h + turn) % 256), *rest]).convert("RGB")


def _draw_over(painting: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Cover it, or bare paper, with one kind of mark: strokes, or outlined shards."""
    side = 2 * painting.width
    canvas = painting.resize((side, side))
    if rng.random() < 0.4:
        canvas.paste(tuple(rng.integers(215, 256, 3).tolist()), (0, 0, side, side))
    pen, kind = ImageDraw.Draw(canvas), rng.integers(2)
    inks = rng.integers(0, 256, (rng.integers(1, 7), 3)) * rng.uniform(0.2, 1.2)
    reach, thickness = rng.uniform(12, 90), int(rng.integers(2, 12))
    slant, disorder = rng.uniform(0, np.pi), rng.uniform(0.05, 1.5)
    for _ in range(int(rng.uniform(0.3, 2) * side**2 / reach / (reach if kind else 30))):
        ink = tuple((rng.choice(inks) + rng.normal(0, 12)).clip(0, 255).astype(int).tolist())
        centre = rng.uniform(0, side, 2)
        if kind == 0:
            angles = rng.normal(slant, disorder) + rng.normal(0, 0.15, 4).cumsum()
            path = centre + (np.stack([np.cos(angles), np.sin(angles)], 1) * reach / 3).cumsum(0)
            pen.line(path.ravel().tolist(), ink, thickness, joint="curve")
        else:
            corners = (centre + rng.normal(0, reach, (3, 2))).ravel().tolist()
            pen.polygon(corners, ink)
            pen.line(corners + corners[:2], (20, 20, 20), thickness // 2)
    return canvas.reduce(2)
