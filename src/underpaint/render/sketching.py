"""A first answer while the brushwork is on its way: the photo in the style's palette."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from underpaint.media.arrays import Pixels, size_of
from underpaint.render.brushwork.filters import Floats, resized, to_bytes, to_lab, to_rgb
from underpaint.render.brushwork.palette import ColourMap
from underpaint.render.brushwork.renderer import BrushworkRenderer
from underpaint.render.painter import Painter
from underpaint.render.panoramas import wrapped
from underpaint.render.renderer import Canvas
from underpaint.style.mixing import Mix

COLOURS = 2048


def sketch(painter: Painter, pixels: Pixels, paintings: Sequence[Pixels | None]) -> Pixels:
    """As `Stylizer.sketch`. Only brushwork is slow enough to need a stand-in."""
    if not isinstance(painter.renderer, BrushworkRenderer):
        return painter.paint(pixels)
    canvas = painter.canvas(pixels)
    layers = (
        _recoloured(canvas, region.mix)
        if known is None
        else wrapped(known[..., :3], canvas.margin).copy()
        for region, known in zip_longest(canvas.regions, paintings)
    )
    return painter.compose(canvas, layers)


def _recoloured(canvas: Canvas, mix: Mix) -> Pixels:
    lab = to_lab(canvas.view)
    colours = ColourMap.fit(lab, np.ones(lab.shape[:2], np.float32), _palette(mix))
    return resized(to_bytes(to_rgb(colours(lab))), size_of(canvas.photo))


def _palette(mix: Mix) -> Floats:
    """(N, 3) in CIELAB, drawn from the styles' pictures. Preparing their atlas takes too long."""
    rng, samples = np.random.default_rng(0), []
    for style, share in zip(mix.styles, mix.shares, strict=True):
        assert style.picture is not None
        colours = style.picture.reshape(-1, 3)
        usable = len(colours) if style.mask is None else np.flatnonzero(style.mask)
        samples.append(colours[rng.choice(usable, round(share * COLOURS))])
    return to_lab(np.concatenate(samples)[None])[0]
