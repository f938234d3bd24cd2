"""Examples for the grade network, and the statistics of ordinary scenes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.lab.grades.looks import random_grade
from underpaint.media.arrays import Pixels, flatten, resize, scaled, size_of
from underpaint.media.folders import listing
from underpaint.media.pictures import SUFFIXES, read_picture
from underpaint.render.grading.estimation import SIDE, sample_pairs, summary
from underpaint.render.grading.grade import TO_YIQ, Floats

PAIRS = 1024  # of pixels in each summary
PROBES = 48  # colours on which each grade is known
LEAST_COLOUR = 0.008  # the deviation of chroma below which a photo is a monochrome already


class Examples(NamedTuple):
    """For each graded crop: its summary, and colours of other photos before and after its grade."""

    summaries: Floats
    before: Floats
    after: Floats


def load(folder: Path) -> list[Pixels]:
    """A folder's colour photos, reduced. Their own look counts as no grade."""
    photos = []
    for path in (x for x in listing(folder) if x.suffix.lower() in SUFFIXES):
        photo = flatten(read_picture(path))
        photo = resize(photo, scaled(size_of(photo), min(SIDE / min(size_of(photo)), 1)))
        yiq = photo[::4, ::4].reshape(-1, 3) @ TO_YIQ / 255
        powers = np.vander(yiq[:, 0], 3)
        if (yiq - powers @ np.linalg.lstsq(powers, yiq)[0]).std() > LEAST_COLOUR / 2:
            photos.append(photo)
    if len(photos) < 2:
        raise UnderpaintError(f"{folder}: training needs at least two colour photos")
    return photos


def examples(photos: Sequence[Pixels], count: int, rng: np.random.Generator) -> Examples:
    colours = np.concatenate([sample_pairs(photo, 64, rng)[0] for photo in photos])
    before = colours[rng.integers(len(colours), size=(count, PROBES))]
    summaries, after = [], np.empty_like(before)
    for n in range(count):
        pairs = sample_pairs(_crop(photos[n % len(photos)], rng), PAIRS, rng)
        graded = random_grade(np.vstack([before[n], *pairs]), rng)
        after[n], stored = graded[:PROBES], (graded[PROBES:] * 255).round() / 255
        summaries.append(summary(stored.reshape(2, -1, 3).astype(np.float32)))
    return Examples(np.stack(summaries), before, after)


def _crop(photo: Pixels, rng: np.random.Generator) -> Pixels:
    """Small crops have few colours, like close-ups, and teach that a subject is not a cast."""
    height, width = np.ceil(photo.shape[:2] * rng.uniform(0.4, 1.2, 2).clip(0, 1)).astype(int)
    top, left = rng.integers(np.subtract(photo.shape[:2], (height, width)) + 1)
    return photo[top : top + height, left : left + width]
