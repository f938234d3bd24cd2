"""A small copy of any picture or clip, to choose a style on."""

import math
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.media.clips import Frame
from underpaint.media.files import is_clip, open_clip
from underpaint.media.outputs import Location
from underpaint.media.pictures import read_picture
from underpaint.options import Options

AREA = 500_000
LONGEST = 2048


@dataclass(frozen=True)
class Preview:
    pixels: Pixels
    """The picture, or a clip's first frame, at no more than 0.5 megapixels."""
    size: tuple[int, int]
    """The whole one's width and height."""
    moves: bool


def preview(path: Location) -> Preview:
    """Painting its pixels is quick, and looks much like the whole result seen from afar."""
    if moves := is_clip(path := Path(path)):
        with open_clip(path, Fraction(25), square=True) as clip:
            pixels = next(item.pixels for item in clip.items if isinstance(item, Frame))
    else:
        pixels = read_picture(path)
    size = size_of(pixels)
    factor = min(math.sqrt(AREA / math.prod(size)), 1 / Options().magnification(size))
    return Preview(resize(pixels, scaled(size, min(factor, LONGEST / max(size)))), size, moves)
