"""Texture synthesis from coarse to fine (after Wexler et al.), held to an underpainting."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from underpaint.media.arrays import Pixels, size_of
from underpaint.render.brushwork import patches
from underpaint.render.brushwork.atlas import Level
from underpaint.render.brushwork.field import Field
from underpaint.render.brushwork.filters import (
    Floats,
    blur,
    direction,
    doubled_angle,
    look_up,
    resized,
    structure_tensor,
    to_bytes,
)
from underpaint.render.brushwork.guides import STRIDE, Guide, guides_for
from underpaint.render.brushwork.matching import Matcher, Queries
from underpaint.render.brushwork.underpainting import Underpainting

SCATTER, MEANDER = 0.15, 2.0  # make the borders between inherited patches ragged, and winding
PULL_BROAD = 0.38  # of the way to the underpainting's broad colour, in each pass
TRANSPORT = 0.45  # of the way to the style's spread of patches


@dataclass(frozen=True)
class Earlier:
    """A painting of the frame before, moved to where things are now. Arrays are of the canvas."""

    field: Field
    painting: Pixels
    stale: Floats
    """From 0 to 1: where it is to be painted anew."""
    inertia: Floats
    """Elsewhere, how firmly its patches hold at the finest level, as in `Matcher.improve`."""


def synthesise(under: Underpainting, levels: range) -> Field:
    """The patches that repaint an underpainting, through these levels. 0 is the finest."""
    field, guides = None, guides_for(under, levels)
    for number in reversed(levels):
        level, guide, rng = under.manner.atlas.levels[number], guides[number], default_rng(number)
        for turn in range(1 if number == levels.start else 2):
            painted = field and field.vote(level.image, level.scale, size_of(guide.target))
            matcher = Matcher(level, _queries(guide, level, painted), rng)
            if field is None:
                found = matcher.search(np.arange(guide.nodes.size))
                source, turns = (x.reshape(guide.nodes.shape) for x in found)
                size, spacing = size_of(under.colours), STRIDE / level.scale
                field = Field(source / level.scale, turns, size, spacing)
            elif turn == 0:
                field = _inherited(field, guide, level, rng)
            field = matcher.improve(field, 1 if number <= levels.start + 1 else 2)
    assert field is not None
    return field


def resynthesise(under: Underpainting, levels: range, earlier: Earlier) -> Field:
    """As `synthesise`, but it starts from earlier patches, and keeps those that are not stale."""
    field, guides = earlier.field, guides_for(under, levels)
    for number in reversed(levels):
        level, guide, rng = under.manner.atlas.levels[number], guides[number], default_rng(number)
        size = size_of(guide.target)
        stale = cv2.resize(earlier.stale, size, interpolation=cv2.INTER_AREA)
        is_stale = look_up(stale, guide.nodes * level.scale) >= 0.5
        inertia = 1 - is_stale.astype(np.float32)
        if number == levels.start:
            inertia *= look_up(earlier.inertia, guide.nodes)
        elif is_stale.mean() < 0.01:
            continue
        if field is earlier.field:
            new = to_bytes(guide.target)
        else:
            new = field.vote(level.image, level.scale, size)
        painted = cv2.blendLinear(new, resized(earlier.painting, size), stale, 1 - stale)
        field = _inherited(field, guide, level, rng)
        field = field.where(is_stale, earlier.field.at(guide.nodes, field.spacing))
        matcher = Matcher(level, _queries(guide, level, painted), rng)
        field = matcher.improve(field, 1 if number <= levels.start + 1 else 2, inertia.ravel())
    return field


def _inherited(field: Field, guide: Guide, level: Level, rng: Generator) -> Field:
    """A coarser level's field on this level's grid."""
    noise = rng.standard_normal((*guide.nodes.shape, 2), np.float32)
    scatter = doubled_angle(SCATTER * noise + MEANDER * blur(noise, 1.5))
    return field.at(guide.nodes, STRIDE / level.scale, scatter)


def _queries(guide: Guide, level: Level, painted: Pixels | None) -> Queries:
    """Describe the picture so far at each node, after pulling it towards the underpainting."""
    picture = guide.target
    if painted is not None:
        gap = picture - painted
        broad = PULL_BROAD * blur(gap, 3)
        picture = painted + broad + guide.pull * (gap - broad)
    pixels, centres = to_bytes(picture), guide.nodes.ravel() * np.float32(level.scale)
    grain = doubled_angle(look_up(blur(structure_tensor(pixels), 1.8), centres))
    turns = direction(grain + 0.5 * guide.grain)
    keys = patches.describe(patches.oversampled(pixels), centres, turns, level.projection)
    keys += TRANSPORT * (1 - guide.faces[:, None]) ** 2 * (_transported(keys, level) - keys)
    return Queries(keys, turns, guide.grain, guide.boldness, guide.evenness, guide.coherence)


def _transported(keys: Floats, level: Level) -> Floats:
    """The least change that gives the keys the covariance of the style's (Monge-Kantorovich).

    Without it, a soft photo would find only the style's softest and dullest patches.
    """

    def power(matrix: Floats, exponent: float) -> Floats:
        values, vectors = np.linalg.eigh(matrix)
        return vectors * values**exponent @ vectors.T

    few, floor = keys[:: len(keys) // 2000 + 1], 4 * np.eye(keys.shape[1])
    own, theirs = np.cov(few.T) + floor, level.covariance + floor
    root, inverse = power(own, 0.5), power(own, -0.5)
    matrix = (inverse @ power(root @ theirs @ root, 0.5) @ inverse).astype(np.float32)
    return (keys - (mean := few.mean(0))) @ matrix + mean
