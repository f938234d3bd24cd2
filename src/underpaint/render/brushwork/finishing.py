"""From a field to the finished painting, at any size."""

import cv2
import numpy as np

from underpaint.media.arrays import Pixels
from underpaint.render.brushwork.field import Field
from underpaint.render.brushwork.filters import (
    Size,
    blur,
    channel_sum,
    resized,
    spread,
)
from underpaint.render.brushwork.underpainting import Underpainting

SHARPNESS = 2
REACH = 4  # of the statistics that compare the painting with the underpainting
FAINT = 12  # levels; forms of less contrast are left to the strokes
# How much of the lost forms and of the broad colour is put back: in general, and added on faces.
FORMS, BROAD = (0.55, 0.35), (0.3, 0.3)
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
        np.minimum(usual * 2 ** (2 * manner.detail - 1) + more * faces + manner.fidelity, 1)
        for usual, more in (FORMS, BROAD)
    )
    change = spread(forms * lost) * (target - mean) + spread(colour) * broad
    if faces.any():
        change += spread(FACE_FINE * faces) * blur(gap - change, 1.2)
    return cv2.add(painting, resized(change, size), dtype=cv2.CV_8U)
