"""What an underpainting asks of the patches at each level: its forms, and a direction."""

from dataclasses import dataclass

import cv2
import numpy as np

from underpaint.media.arrays import scaled, size_of
from underpaint.render.brushwork.atlas import LEVELS
from underpaint.render.brushwork.field import grid
from underpaint.render.brushwork.filters import (
    Floats,
    Places,
    blur,
    doubled_angle,
    look_up,
    resized,
    spread,
    structure_tensor,
)
from underpaint.render.brushwork.underpainting import Underpainting

STRIDE = 3  # pixels of a level between nodes
# How far the picture so far is pulled to the underpainting, at the finest and the coarsest level.
PULL_EVEN, PULL_OUTLINE = (0.0, 0.28), (0.38, 0.85)
PULL_FACE = 0.5
# What a patch costs if it carries on a stroke: in even areas, and at outlines, which it would jag.
COHERENCE = 0.34, 0.5
BOLDNESS = 0.35  # at the coarse levels; at fine ones it would turn every style into wormy lines
CALM = 0.7  # the share of that which is given up beside outlines
EVEN_STEERING = 0.1  # of the steering at an outline


@dataclass(frozen=True)
class Guide:
    target: Floats
    """The underpainting at this level's size."""
    pull: Floats
    """Of that shape, from 0 to 1."""
    nodes: Places
    """The level's grid over the canvas. The rest are flat over it, as in `Queries`."""
    grain: Places
    boldness: Floats
    evenness: Floats
    coherence: Floats
    faces: Floats


def guides_for(under: Underpainting, levels: range) -> dict[int, Guide]:
    size, detail, guides = size_of(under.colours), under.detail, {}
    target, photo, fine, faces = under.colours, under.photo, under.tensor, under.faces
    for number in levels:
        scale, coarseness = under.manner.atlas.levels[number].scale, number / (LEVELS - 1)
        target, photo, fine, faces = (
            resized(x, scaled(size, scale)) for x in (target, photo, fine, faces)
        )
        nodes = grid(size, STRIDE / scale)
        centres = nodes.ravel() * np.float32(scale)
        own = blur(structure_tensor(photo) if number else fine, 1.5)
        outlines, features = _outlines(own), np.minimum(np.sqrt(own[..., 2]) / 4, 1)
        pull = PULL_FACE * faces * (0.3 + features)
        pull += np.interp(coarseness**0.5, (0, 1), PULL_EVEN).item()
        pull += np.interp(coarseness, (0, 0.6), PULL_OUTLINE).item() * outlines
        beside = look_up(np.minimum(2 * blur(outlines**2, 2.5), 1), centres)
        on_face = look_up(faces, centres)
        calm = (1 - CALM * beside) * (1 - 0.8 * on_face)
        exact = np.maximum(look_up(outlines, centres) ** 2, on_face)
        guides[number] = Guide(
            target,
            spread(np.minimum(pull * 2 ** (2 * detail - 1), 0.9)),
            nodes,
            _directions(own + blur(fine, 1.6) if number else 2 * own, centres),
            BOLDNESS * min(number / 3, 1) * (1.5 - detail) * calm,
            np.maximum(1 - beside, on_face),
            COHERENCE[0] + (COHERENCE[1] - COHERENCE[0]) * exact,
            on_face,
        )
    return guides


def _outlines(tensor: Floats) -> Floats:
    """From 0 to 1. Edges that run one way count for more than foliage, whose edges cross."""
    across, skew, energy = cv2.split(tensor)
    strength = np.sqrt(0.4 * energy + 0.6 * cv2.magnitude(across, skew))
    return np.minimum(strength / (np.quantile(strength[::3, ::3], 0.9) + 1), 1)


def _directions(tensor: Floats, centres: Places) -> Places:
    """For strokes, as `Level.grain`. An even area takes it from the forms around, but weakly."""
    near = look_up(tensor, centres)
    wide = near + look_up(0.5 * blur(tensor, 5) + 0.15 * blur(tensor, 16), centres)
    level = 0.03  # with nothing to follow, strokes lie level
    sureness = EVEN_STEERING + (1 - EVEN_STEERING) * near[:, 2] / (near[:, 2] + 4)
    return (doubled_angle(wide) - level) / (wide[:, 2] + level) * sureness
