"""The way of a picture: underpaint, match, lay the strokes, repaint the faces, enlarge."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from underpaint.media.arrays import Pixels, scaled, size_of
from underpaint.render.brushwork.atlas import LEVELS, RATIO
from underpaint.render.brushwork.enlarging import enlarged
from underpaint.render.brushwork.field import Field
from underpaint.render.brushwork.finishing import glazed, lay
from underpaint.render.brushwork.portraits import portraits
from underpaint.render.brushwork.synthesis import Earlier, resynthesise, synthesise
from underpaint.render.brushwork.underpainting import Manner, underpaint
from underpaint.render.faces import Face
from underpaint.render.renderer import Canvas

MAX_ZOOM = 3.7  # pixels for each canvas pixel, beyond which the style has no more to show
LONGEST = 16_000  # side that OpenCV warps with room to spare


def paint(
    canvas: Canvas, faces: Sequence[Face], manner: Manner, earlier: Earlier | None = None
) -> tuple[Pixels, Field]:
    """The painting at the photo's size, and its field. It carries on from any `earlier` one."""
    size = size_of(canvas.photo)
    zoom = math.sqrt(math.prod(size) / canvas.view[..., 0].size)
    finest = min(max(int(math.log(1.1 / zoom, RATIO)), 0), 3)  # none finer than the pixels
    levels = range(finest, LEVELS)
    voted = scaled(size, min(MAX_ZOOM / zoom, LONGEST / max(size), 1))
    with ThreadPoolExecutor(1) as beside:
        finer = beside.submit(portraits, canvas, faces, manner, voted)
        under = underpaint(canvas.view, faces, manner)
        field = resynthesise(under, levels, earlier) if earlier else synthesise(under, levels)
        painting = lay(field, under, voted)
    for portrait in finer.result():
        portrait.lay_on(painting)
    painting = glazed(painting, under)
    return painting if voted == size else enlarged(painting, field, manner.atlas, size), field
