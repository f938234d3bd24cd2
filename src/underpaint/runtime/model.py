"""A model folder: a card, its graphs and their weights. docs/formats.md has the contract."""

import functools
import json
import os
import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, cropped, padded, rounded_up
from underpaint.runtime.engine import Graph

Vector = NDArray[np.float32]

FORMAT = 4
CARD = "card.json"
CLIPS = "clips"  # a model folder within another, which paints that one's clips
SHIPPED = Path(__file__).parent.parent / "models"
NO_NOISE = 128
ANY_SIZE = {"measure": True, "frame": False}  # one runs once for each size, the other many times
HAS_FAST_INTEGERS = platform.machine().lower() in ("x86_64", "amd64")


@dataclass(frozen=True)
class Card:
    """What a model says of itself."""

    graphs: dict[str, str]
    """The file of each graph."""
    meter: str
    """Names the `measure` graph. A saved style fits every model with the same meter."""
    measures: int
    """How many numbers that graph gives; 0 if the model has one look and takes no style."""
    stride: int
    """`survey` and `paint` take sides that are multiples of this, and at least twice it."""
    margin: int
    """How far, in pixels, a tile must see beyond what it keeps."""
    training: list[dict[str, Any]]
    """The settings of each stage of training."""
    mode: str = "art"
    """What it is for: art or photo."""
    maps: bool = False
    """Whether `survey` and `paint` give colour maps in place of pixels."""
    boosts: int = 0
    """How many of the brush's first numbers add local contrast, where they are above 0."""
    mixable: bool = True
    """Whether a weighted mean of codes is a mixed style."""
    key: str = ""
    """Names the networks that hide a photo, if it has any."""
    any_painting: bool = False
    """Whether they can hide in paintings besides the model's own."""
    side: int = 0
    """Above 0, they take only squares of this side."""
    sturdy: bool = False
    """Whether they learned to read a carrier after noise or JPEG."""
    grain: bool = False
    """Whether `survey` and `paint` also take noise."""
    format: int = FORMAT

    @property
    def is_delicate(self) -> bool:
        """16 bits would lose a hidden signal, or the small differences that maps come from."""
        return self.maps or bool(self.key)

    @classmethod
    def read(cls, folder: Path) -> Card:
        try:
            facts = json.loads((folder / CARD).read_bytes())
            if facts["format"] > FORMAT:
                raise UnderpaintError(f"{folder}: made by a newer Underpaint; upgrade to use it")
            return cls(**facts)
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise UnderpaintError(
                f"{folder}: not a model folder (`underpaint export` makes one from a run)"
            ) from error


class Model:
    """Pixels are uint8 RGB of any size. A weight is uint8 (H, W): how much each pixel counts."""

    batch = 1
    """How many frames it would like to paint at once."""

    def __init__(
        self, folder: str | os.PathLike[str], exact: bool = False, any_size: bool = False
    ) -> None:
        """With `any_size`, a new size costs no compiling, and every picture a little longer."""
        self.folder = folder = Path(folder)
        self.card, self._way = Card.read(folder), (exact, any_size)
        rounds = "frame" in self.card.graphs and HAS_FAST_INTEGERS and not exact
        self.frame_graph = "frame" if rounds else "paint"
        self.graphs = {
            name: Graph(
                folder / file,
                exact or (self.card.is_delicate and name != "measure"),
                ANY_SIZE.get(name, any_size),
            )
            for name, file in self.card.graphs.items()
        }

    @classmethod
    def shipped(cls, mode: str = "art", any_size: bool = False) -> Model:
        return cls(SHIPPED / mode, any_size=any_size)

    @functools.cached_property
    def for_clips(self) -> Model:
        """The model that paints its clips: a leaner one if it has any, or else itself."""
        return self._open(self.folder / CLIPS) if (self.folder / CLIPS / CARD).exists() else self

    @property
    def has_way_for_clips(self) -> bool:
        """Whether a frame, even by itself, is painted otherwise than a still."""
        return self.card.grain or self.for_clips is not self

    def measure(self, pixels: Pixels, weight: Pixels) -> Vector:
        """The statistics that stand for a style picture."""
        return self.run("measure", self._padded(pixels, 6), self._padded(weight, 6))

    def describe(self, measures: Vector) -> Vector:
        """A style's code. Weighted means of codes are mixed styles."""
        return self.run("describe", measures)

    def survey(
        self, pixels: Pixels, weight: Pixels, code: Vector, noise: Pixels | None = None
    ) -> tuple[Any, Vector]:
        """The painting or maps, and the brush: the code with the picture's statistics folded in.

        Without `noise`, a byte for each pixel, the brush is a clip's.
        """
        given = self._padded(pixels), self._padded(weight), code, *self._noise(pixels, noise)
        painting, brush = self.outputs("survey", *given)
        return cropped(painting, pixels), brush

    def paint(self, pixels: Pixels, brush: Vector, noise: Pixels | None = None) -> Any:
        return cropped(self.run("paint", *self._paint_inputs(pixels, brush, noise)), pixels)

    def paint_frames(self, frames: Sequence[Pixels], brushes: Sequence[Vector]) -> Iterator[Any]:
        """As `paint` without noise, for frames of one size; in 8-bit integers, if the model can."""
        for frame, brush in zip(frames, brushes, strict=True):
            if self.frame_graph == "frame":
                yield cropped(self.run("frame", self._padded(frame), brush), frame)
            else:
                yield self.paint(frame, brush)

    def run(self, graph: str, *inputs: NDArray[Any]) -> Any:
        """A graph's one output."""
        return self.outputs(graph, *inputs)[0]

    def outputs(self, graph: str, *inputs: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """Pictures come first, and are whole strides. Nothing has a batch axis."""
        return tuple(x[0] for x in self.graphs[graph](*(x[None] for x in inputs)))

    def prepare(self, graph: str, size: tuple[int, int]) -> None:
        """Compile a graph for pictures of this width and height."""
        width, height = (rounded_up(side, self.card.stride, 2 * self.card.stride) for side in size)
        self.graphs[graph].prepare((height, width))

    def _open(self, folder: Path) -> Model:
        return Model(folder, *self._way)

    def _paint_inputs(self, pixels: Pixels, brush: Vector, noise: Pixels | None) -> list[Any]:
        return [self._padded(pixels), brush, *self._noise(pixels, noise)]

    def _noise(self, pixels: Pixels, noise: Pixels | None) -> list[Pixels]:
        if not self.card.grain:
            return []
        if noise is None:
            noise = np.full(pixels.shape[:2], NO_NOISE, np.uint8)
        return [self._padded(noise)]

    def _padded(self, pixels: Pixels, cells: int = 2) -> Pixels:
        return padded(pixels, self.card.stride, cells * self.card.stride)


def load_model(model: Model | str | os.PathLike[str] | None, mode: str | None = None) -> Model:
    """A model folder; None is the wheel's for that mode, compiled once for all who use it."""
    if model is None:
        return _shipped(mode or "art")
    loaded = model if isinstance(model, Model) else Model(model)
    if mode not in (None, loaded.card.mode):
        raise UnderpaintError(f"this model is for the {loaded.card.mode} mode, not for {mode}")
    return loaded


@functools.cache
def _shipped(mode: str) -> Model:
    return Model.shipped(mode)
