"""Which parts of a style's picture are brushwork to reuse, and not a face or a signature."""

import functools
import logging

import numpy as np

from underpaint.media.arrays import resize, scaled, size_of
from underpaint.media.blas import one_blas_thread
from underpaint.render.brushwork.atlas import Atlas, Swatch
from underpaint.render.brushwork.underpainting import oval
from underpaint.render.faces import find_faces
from underpaint.style.mixing import Mix
from underpaint.style.style import Style

SIDE = 576
EDGE = 0.012  # of each side, where a scan shows the canvas's edge
CORNER = 0.09, 0.28  # the height and width of the bottom corners, where painters sign
EVEN = 2  # the range of a palette, in CIELAB, under which a painting shows nothing of the photo

log = logging.getLogger(__name__)


@functools.lru_cache(maxsize=6)
@one_blas_thread()
def atlas_of(mix: Mix) -> Atlas:
    """Of styles that have their pictures. The last few are kept, as a studio asks again."""
    pairs = zip(mix.styles, mix.shares, strict=True)
    atlas = Atlas([_swatch(style, share) for style, share in pairs if share > 1e-3])
    if np.ptp(np.percentile(atlas.palette, (1, 99), axis=0), axis=0).max() < EVEN:
        log.warning(
            "this style is one even tone from afar, so little of the photo will show; "
            "give one with lights and darks, or a larger style mask"
        )
    return atlas


def _swatch(style: Style, share: float) -> Swatch:
    assert style.picture is not None
    size = scaled(size_of(style.picture), SIDE / max(size_of(style.picture)))
    if style.mask is not None:  # the user has chosen
        return Swatch(style.picture, (resize(style.mask, size) > 64).astype(np.float32), share)
    (width, height), usable = size, np.zeros(size[::-1], np.float32)
    across, down = int(EDGE * width), int(EDGE * height)
    usable[down : height - down, across : width - across] = 1
    bottom, corner = height - int(CORNER[0] * height), int(CORNER[1] * width)
    usable[bottom:, :corner] = usable[bottom:, width - corner :] = 0
    for face in find_faces(style.picture):
        features = oval(face, size, reach=0.6) > 0
        if np.count_nonzero(usable[~features]) > 0.5 * usable.size:
            usable[features] = 0
    return Swatch(style.picture, usable, share)
