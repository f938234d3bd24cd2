"""What a renderer is given, and what it must do. `painter.choose_renderer` picks one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.models.model import Vector
from underpaint.style.mixing import Mix
lazy from underpaint.render.brushwork.filters import resized

type Window = tuple[slice, slice]  # rows and columns

WHOLE: Window = slice(None), slice(None)
PREVIEW_AREA = 500_000
PREVIEW_SIDE = 2048


def preview_size(size: tuple[int, int]) -> tuple[int, int]:
    """The size of a picture's preview. A preview's own is the same."""
    factor = min(math.sqrt(PREVIEW_AREA / math.prod(size)), PREVIEW_SIDE / max(size))
    return size if factor > 0.99 else scaled(size, factor)


def preview_of(pixels: Pixels) -> Pixels:
    """A picture at its `preview_size`. Brushwork gives both the very same strokes."""
    is_plain = pixels.shape[2] == 3 and pixels.dtype == np.uint8
    return (resized if is_plain else resize)(pixels, preview_size(size_of(pixels)))


@dataclass(frozen=True)
class Region:
    """A part of a picture, and the styles that it is painted in."""

    mix: Mix
    code: Vector | None
    """The mix as the network reads it, if a network paints."""
    mask: Pixels | None
    """uint8 (H, W) at the photo's size. None is the whole picture."""
    look: Any = None
    """In the photo mode, the one transform of the set that the picture belongs to, if any."""


@dataclass(frozen=True)
class Canvas:
    """One picture or frame, ready to be rendered."""

    photo: Pixels
    """RGB at the size of the result."""
    alpha: Pixels | None
    view: Pixels
    """What the renderer studies: uint8 RGB, often smaller than the photo."""
    regions: Sequence[Region]
    margin: int = 0
    """Of a panorama: the columns at each end of the photo and masks that repeat the other end."""


@dataclass(frozen=True)
class Inference:
    """What the network made of a canvas's view, for one region."""

    output: Any
    """Pixels of the view's size, or colour maps."""
    conditioning: Vector


class Past(Protocol):
    """What a shot remembers of one region. A cut starts a new one."""

    state: Any
    """The renderer's own, carried from frame to frame. It starts as None."""
    real_time: bool
    """Whether the source drops the frames that come while one is painted."""

    @property
    def flow(self) -> NDArray[np.float32] | None:
        """(h, w, 2) at the view's size: the offset to where each pixel was in the frame before."""

    def blend(self, painting: Pixels) -> Pixels:
        """Steady a painting of any size with the last one that was given here."""


class Renderer(Protocol):
    """One way from a photo to its painting. Threads share it, so a shot's state goes in `Past`.

    It paints the whole canvas in one region's styles, and gives a new array of the photo's shape
    and type. The painter then applies strength, kept colours, masks and transparency.
    """

    replaces_pixels: ClassVar[bool]
    """Whether none of the photo's own values pass to the painting."""
    keeps_depth: ClassVar[bool]
    """Whether it takes and gives 16 bits too."""
    flow: ClassVar[Literal["quick", "careful"] | None]
    """The optical flow that `frame` needs, if any. `Past.blend` takes the quick one."""

    def view_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """The width and height of the view of a photo of this size."""

    def view(self, photo: Pixels) -> Pixels:
        """The copy of the photo that it studies."""

    def prepare(self, size: tuple[int, int]) -> None:
        """Compile what a first `still` needs for a photo of this size."""

    def still(self, canvas: Canvas, region: Region) -> Pixels:
        """Paint a picture. `inference.infer_still` gives the network's output for the view."""

    def survey(self, canvas: Canvas, region: Region) -> Vector:
        """The conditioning that a frame would have by itself. A shot takes running means of it."""

    def infer(self, views: Sequence[Pixels], conditionings: Sequence[Vector]) -> Sequence[Any]:
        """The work on frames of one size that needs no past, and so may run ahead."""

    def frame(self, canvas: Canvas, region: Region, found: Inference, past: Past) -> Pixels:
        """Paint the next frame of a shot, from what `infer` made of its view."""
