"""The underpainting: the photo simplified, in the style's palette, with its forms made plain."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from underpaint.media.arrays import Pixels, size_of
from underpaint.render.brushwork.atlas import Atlas, bands
from underpaint.render.brushwork.filters import (
    Floats,
    Size,
    blur,
    guided_smoothing,
    spread,
    structure_tensor,
    to_lab,
    to_rgb,
)
from underpaint.render.brushwork.palette import ColourMap
from underpaint.render.faces import Face

OWN_LIGHT = 0.6  # the share of the photo's own details, against those that the colour map leaves
CONTRASTS = (1.0, 2.3, 2.2)  # of those details in each band, against the style's
MAX_GAIN = 3.5
BALANCE = 0.25  # the most by which detail follows the photo and the style
BACKGROUND = 0.16  # how much less detail the rest needs when faces carry the picture
EVENNESS = 0.13
FACE_CONTRAST = 11  # the least deviation of lightness within a face
FACE_LIGHT = (50, 72)  # where its mean should lie, to leave room for that
SMALL_FACE = 110  # canvas pixels; a taller face needs less care
SKIN = 0.8  # how far skin keeps to the style's nearest colour
MAX_BLUSH = 26
BLUSH = 0.68  # how far, in a colourful style, it is glazed back to its own


@dataclass(frozen=True)
class Manner:
    """How one picture is to be painted."""

    atlas: Atlas
    colours: ColourMap
    """Fitted to the photo's `lifted` colours."""
    detail: float
    """From 0, loose, to 1, faithful."""
    fidelity: float
    """From 0 to 1: how far the photo's forms are put back in any case, after the strokes."""


@dataclass(frozen=True)
class Underpainting:
    """What the patches are to repaint. Arrays have the canvas's size."""

    colours: Floats
    """RGB in 0..255."""
    photo: Floats
    """CIELAB."""
    tensor: Floats
    """The photo's structure tensor."""
    faces: Floats
    """From 0 to 1: the care that a face needs here."""
    blush: Floats
    """CIELAB: what skin lacks of its own colour, as the style has no patches of it."""
    detail: float
    """The manner's, raised for a quiet photo in a busy style, and lowered for the reverse."""
    manner: Manner


def lifted(lab: Floats) -> Floats:
    """With lighter shadows, so that the forms in them get some of the palette."""
    light, *chroma = cv2.split(lab)
    return cv2.merge([0.6 * light + 40 * (light / 100) ** 0.7, *chroma])


def underpaint(photo: Pixels, faces: Sequence[Face], manner: Manner) -> Underpainting:
    """Lay in a photo of the canvas's size."""
    lab, size = to_lab(photo), size_of(photo)
    ovals = [oval(x, size) * min(SMALL_FACE / (x.height * size[1]), 1) ** 0.5 for x in faces]
    tensor, where = structure_tensor(lab), np.max([np.zeros_like(lab[..., 0]), *ovals], 0)
    # A median takes out texture, such as leaves and gravel, but would take lines with it too.
    across, skew, energy = cv2.split(blur(tensor, 2))
    texture = np.clip(1.6 - 2.2 * cv2.magnitude(across, skew) / (energy + 0.5), 0, 1)
    texture *= (1 - where) * min(2 - 2 * manner.detail, 1)
    plain = lifted(to_lab(cv2.blendLinear(cv2.medianBlur(photo, 5), photo, texture, 1 - texture)))
    mapped = manner.colours(plain)
    light, painted = (np.ascontiguousarray(x[..., 0]) for x in (plain, mapped))
    mapped[..., 0] = _relit(painted, light, manner.atlas)
    sitters = min(sum(face.width * face.height for face in faces) / 0.015, 1)
    detail = manner.detail + _drowning(light, manner.atlas) - BACKGROUND * sitters
    blush = np.zeros_like(mapped)
    for face in faces:
        _model_face(mapped, blush, plain, face, manner.atlas)
    return Underpainting(to_rgb(mapped), lab, tensor, where, blush, detail, manner)


def _drowning(light: Floats, atlas: Atlas) -> float:
    """Above 0 if the style's marks would drown the photo's forms, and below if they hardly show."""
    forms = (blur(light, 1.7) - blur(light, 10)).std()
    ratio = (atlas.contrasts[1] + 0.1) / (0.5 * forms + 0.1)
    return float(np.clip(0.3 * np.log2(ratio), -BALANCE, BALANCE))


def _relit(painted: Floats, light: Floats, atlas: Atlas) -> Floats:
    """Bring the photo's details to the style's contrast, so that its strokes do not drown them."""
    gain = min(painted.std() / (light.std() + 1e-3), 2)
    painted = painted + EVENNESS * ((light - light.mean()) * gain + painted.mean() - painted)
    (theirs, result), (own, _) = bands(painted), bands(light)
    for mapped, detail, usual, share in zip(theirs, own, atlas.contrasts, CONTRASTS, strict=True):
        nearby = np.sqrt(blur(detail * detail, 14))
        gains = np.minimum(share * usual / ((nearby + detail.std()) / 2 + 0.2), MAX_GAIN)
        result += (1 - OWN_LIGHT) * mapped + OWN_LIGHT * gains * detail
    return result.clip(0, 100)


def oval(face: Face, size: Size, reach: float = 1) -> Floats:
    """1 on a face, and fading to 0 at 1.5 times its size. `reach` enlarges both."""
    across = ((np.arange(size[0], dtype=np.float32) + 0.5) / size[0] - face.x) / face.width
    down = ((np.arange(size[1], dtype=np.float32) + 0.5) / size[1] - face.y) / face.height
    distance = np.sqrt(across**2 + down[:, None] ** 2) * (2 / reach)
    return np.clip((1.5 - distance) / 0.45, 0, 1)


def _model_face(mapped: Floats, blush: Floats, photo: Floats, face: Face, atlas: Atlas) -> None:
    """Give a face in `mapped` the photo's own shading, in the palette's nearest tones to skin."""
    size = size_of(photo)
    left, top = (
        max(int((centre - 1.5 * side) * whole), 0)
        for centre, side, whole in ((face.x, face.width, size[0]), (face.y, face.height, size[1]))
    )
    box = np.s_[
        top : max(int((face.y + 1.5 * face.height) * size[1]), 0) + 1,
        left : max(int((face.x + 1.5 * face.width) * size[0]), 0) + 1,
    ]
    inner, near, around = (oval(face, size, reach)[box] for reach in (0.65, 1, 2))
    if np.count_nonzero(inner) < 9:
        return
    mapped, photo = mapped[box], photo[box]
    skin, given = (np.median(x[inner > 0], 0) for x in (photo, mapped))
    light = np.clip(given[0], min(FACE_LIGHT[0], skin[0] + 8), FACE_LIGHT[1])
    light = max(light, min(skin[0], np.quantile(atlas.palette[:, 0], 0.97), FACE_LIGHT[1]))
    wanted = np.array([light, *skin[1:]], np.float32)
    distances = (((atlas.palette - wanted) * (0.7, 1, 1)) ** 2).sum(1)
    tone = atlas.palette[distances.argpartition(100)[:100]].mean(0)
    tone[0] = light
    gain = np.clip(FACE_CONTRAST / (photo[..., 0][inner > 0].std() + 1e-3), 1, 2.5)
    colourful = min(atlas.palette[:, 1:].std(0).mean() / 12, 0.8)
    smooth = photo.copy()  # pores and stubble would be painted as grit
    smooth[..., 0] = guided_smoothing(photo[..., 0], 0.02 * face.height * size[1], 4)
    modelled = tone + (smooth - skin) * np.array([gain, colourful, colourful], np.float32)
    # The neck and ears go with the face, but not the background within its oval.
    unlike = (((photo - skin) * np.array([1 / 30, 1 / 9, 1 / 11], np.float32)) ** 2).sum(2)
    share = np.maximum(inner, np.maximum(near, around) * blur(np.exp(-(unlike**2) / 2), 1))
    mapped += spread(share) * (modelled - mapped) * SKIN
    lack = (skin - tone)[1:]
    lack *= MAX_BLUSH / max(np.hypot(*lack), MAX_BLUSH)
    blush[box][..., 1:] = share[..., None] * BLUSH * colourful * lack
