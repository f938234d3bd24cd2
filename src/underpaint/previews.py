"""A small copy of any picture or clip, to choose a style on."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from underpaint.media.arrays import Pixels, resize, size_of
from underpaint.media.clips import Frame
from underpaint.media.files import is_clip, open_clip
from underpaint.media.outputs import Location
from underpaint.media.pictures import read_picture
from underpaint.render.renderer import preview_size


@dataclass(frozen=True)
class Preview:
    pixels: Pixels
    """The picture, or a clip's first frame, at no more than 0.5 megapixels."""
    size: tuple[int, int]
    """The whole one's width and height."""
    moves: bool


def preview(path: Location) -> Preview:
    """Painting its pixels is quick, and gives the strokes that the whole picture gets."""
    if moves := is_clip(path := Path(path)):
        with open_clip(path, Fraction(25), square=True) as clip:
            pixels = next(item.pixels for item in clip.items if isinstance(item, Frame))
    else:
        pixels = read_picture(path)
    size = size_of(pixels)
    return Preview(resize(pixels, preview_size(size)), size, moves)
