"""From a field to the finished painting, at any size."""

import cv2
import numpy as np

from underpaint.media.arrays import Pixels, scaled, size_of
from underpaint.render.brushwork.field import Field
from underpaint.render.brushwork.filters import (
    Size,
    blur,
    channel_sum,
    resized,
    spread,
    to_lab,
    to_rgb,
)
from underpaint.render.brushwork.palette import ColourMap
from underpaint.render.brushwork.underpainting import Underpainting

SHARPNESS = 1.3
REACH = 4  # of the statistics that compare the painting with the underpainting
FAINT = 15  # levels; forms of less contrast are left to the strokes
# How much of the lost forms and of the broad colour is put back: in general, and added on faces.
FORMS, BROAD = (0.75, 0.15), (0.18, 0.42)
GLAZE, GLAZE_LIMIT = (0.15, 0.7, 0.7), 12  # in CIELAB: of the way to the palette, and at most
FACE_FINE = 0.15


def lay(field: Field, under: Underpainting, size: Size) -> Pixels:
    """Vote at `size`, and put back the forms that the patches lost."""
    manner, zoom = under.manner, size[0] / field.size[0]
    painting = field.vote(*manner.atlas.picture_for(zoom), size, SHARPNESS)
    target, faces = under.colours, under.faces
    gap = target - resized(painting, field.size)
    mean, broad = blur(target, REACH), blur(gap, REACH)
    # A local regression on the underpainting finds its share of the gap. The rest is brushwork.
    shared = blur(channel_sum(target * gap), REACH) - channel_sum(mean * broad)
    variance = blur(channel_sum(target * target), REACH) - channel_sum(mean * mean)
    lost = blur(np.maximum(shared, 0) / (variance + 3 * FAINT**2 * (1 - 0.6 * faces)), REACH / 2)
    forms, colour = (
        np.minimum(usual * 2 ** (2 * under.detail - 1) + more * faces + manner.fidelity, 1)
        for usual, more in (FORMS, BROAD)
    )
    change = spread(forms * lost) * (target - mean) + spread(colour) * broad
    if faces.any():
        change += spread(FACE_FINE * faces) * blur(gap - change, 1.2)
    return cv2.add(painting, resized(change, size), dtype=cv2.CV_8U)


def glazed(painting: Pixels, under: Underpainting) -> Pixels:
    """As vivid as the style, for patches drift to its commonest colours; and with warmer skin."""
    size = scaled(size_of(under.colours), 1 / 2)
    lab, faces = blur(to_lab(resized(painting, size)), 0.8), resized(under.faces, size)
    elsewhere = 1 - np.minimum(2 * faces, 0.9)
    gap = ColourMap.fit(lab, elsewhere, under.manner.atlas.palette[:2048])(lab) - lab
    change = cv2.transform(GLAZE_LIMIT * np.tanh(gap / GLAZE_LIMIT), np.diag(GLAZE))
    change = to_rgb(lab + change * spread(elsewhere) + resized(under.blush, size)) - to_rgb(lab)
    return cv2.add(painting, cv2.resize(change, size_of(painting)), dtype=cv2.CV_8U)
