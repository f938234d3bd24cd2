"""A model folder as calls on arrays. docs/formats.md has the contract of its graphs."""

import functools
import os
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from underpaint.engines import Array, Engine, openvino
from underpaint.engines.openvino import Graph, OpenVinoEngine
from underpaint.errors import UnderpaintError
from underpaint.extra import plugin
from underpaint.media.arrays import Pixels, cropped, padded, rounded_up
from underpaint.models.folder import CARD, SHIPPED, check_files, read_manifest
from underpaint.models.manifest import (
    ZERO_NOISE,
    GradingManifest,
    PaintingManifest,
    StyledManifest,
)

type Vector = NDArray[np.float32]

CLIPS = "clips"  # a model folder within another, which paints that one's clips
CLIP_CONTRAST = 1 / 3  # of a still's added local contrast, which brings out noise that flickers


class Model:
    """A trained network. Threads may share it.

    A style's picture gives *statistics*, and those a *code*. A *survey* of a photo folds the
    photo's own statistics into the code, which gives the *conditioning*. With that, painting is
    local, so tiles have no seams.

    Pixels are uint8 (H, W, 3) of any size. A weight is uint8 (H, W): how much each pixel counts in
    statistics. An *output* is pixels of the input's size or, from a grading model, colour maps.

    Args:
        folder: From `underpaint export`. One that is wrong or damaged raises `UnderpaintError`.
        exact: Keep to float32 throughout.
        any_size: Compile once for all sizes of picture, and take a little longer for each.
            It has no effect on ARM.
        device: "cpu" for OpenVINO, or a device of torch's, in which "cpu:0" is the processor.
    """

    is_shipped = False
    """Whether it came from `shipped`. Any other paints with its network, and not by brushwork."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        exact: bool = False,
        any_size: bool = False,
        device: str = "cpu",
    ) -> None:
        self.folder, self.exact, self.any_size, self.device = Path(folder), exact, any_size, device
        self.manifest = read_manifest(self.folder)
        if not self.folder.is_relative_to(SHIPPED):  # a test checks those, which saves start-up
            check_files(self.folder, self.manifest)
        graphs = {name: self._graph(name) for name in self.manifest.graphs}
        # Styles are analysed here on every device, so that they are the same on all.
        self._processor = OpenVinoEngine(graphs, exact)
        self.engine: Engine = self._processor
        if device != "cpu":
            self.engine = plugin().engine(self.folder, device, exact or self.manifest.NEEDS_FLOAT32)
        self.frame_graph = "frame" if "frame" in graphs and self.engine.runs_integers else "paint"

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("folder", "exact", "any_size", "device") and name in vars(self):
            raise AttributeError(f"a Model's {name} is fixed; make another Model")
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle names its folder, or the shipped model wherever that is installed."""
        if self.is_shipped:
            return Model.shipped, (self.manifest.mode, self.any_size)
        return Model, (self.folder.absolute(), self.exact, self.any_size, self.device)

    @classmethod
    def shipped(cls, mode: str = "art", any_size: bool = False) -> Self:
        """The model for "art" or "photo" that comes with Underpaint."""
        model = cls(SHIPPED / mode, any_size=any_size)
        model.is_shipped = True
        return model

    def for_any_size(self) -> Model:
        """The same model, compiled once for all sizes."""
        model = Model(self.folder, self.exact, True, self.device)
        model.is_shipped = self.is_shipped
        return model

    def on(self, device: str) -> Model:
        """The same model on that device."""
        same = device == self.device
        return self if same else Model(self.folder, self.exact, self.any_size, device)

    @functools.cached_property
    def for_clips(self) -> Model:
        """The model that paints its clips: a leaner one if it has any, or else itself."""
        if not (self.folder / CLIPS).is_dir():
            return self
        return Model(self.folder / CLIPS, self.exact, self.any_size, self.device)

    @functools.cached_property
    def encoder(self) -> Model:
        """The model whose folder holds its style encoder: itself, or the one that it borrows."""
        if file := self.styled.graphs.get("measure"):
            home = (self.folder / file).parent
            is_lent = home != self.folder and (home / CARD).exists()
            return Model(home, self.exact) if is_lent else self
        lender = Model(SHIPPED / "art", exact=True) if self.exact else load_model(None)
        if not lender.fits(self.styled.encoder, self.styled.statistics):
            raise UnderpaintError(
                f"{self.folder}: needs the measure.onnx and vgg.safetensors of the model that it "
                f"came with (style encoder {self.styled.encoder})"
            )
        return lender

    @property
    def styled(self) -> StyledManifest:
        """The manifest, as one that takes a style. Raises `UnderpaintError` if it takes none."""
        if not isinstance(self.manifest, StyledManifest):
            raise UnderpaintError("this model takes no style; `underpaint translate` runs it")
        return self.manifest

    @property
    def takes_style(self) -> bool:
        return isinstance(self.manifest, StyledManifest)

    @property
    def takes_noise(self) -> bool:
        return isinstance(self.manifest, PaintingManifest) and self.manifest.noise

    @property
    def paints_clips_differently(self) -> bool:
        """Whether a frame, even by itself, gets another painting than a still of it."""
        return self.takes_noise or self.for_clips is not self

    def fits(self, encoder: str, count: int) -> bool:
        """Whether it takes that many statistics from that style encoder."""
        return (self.styled.encoder, self.styled.statistics) == (encoder, count)

    def measure(self, pixels: Pixels, weight: Pixels) -> Vector:
        """The statistics of a style's picture."""
        given = self._padded(pixels, cells=6), self._padded(weight, cells=6)
        owner = self.encoder if "measure" in self.encoder.manifest.graphs else self
        return _run(owner._processor, "measure", *given)[0]

    def describe(self, statistics: Vector) -> Vector:
        """A style's code."""
        return _run(self._processor, "describe", statistics)[0]

    def survey(
        self, pixels: Pixels, weight: Pixels, code: Vector, noise: Pixels | None
    ) -> tuple[Any, Vector]:
        """The output and the conditioning. `noise` is a still's bytes, or None for a frame."""
        given = self._padded(pixels), self._padded(weight), code, *self._noise(pixels, noise)
        output, conditioning = _run(self.engine, "survey", *given)
        if noise is None and isinstance(self.manifest, GradingManifest):
            gains = conditioning[: self.manifest.contrast_gains]
            gains[gains > 0] *= CLIP_CONTRAST
        return self._output(output, pixels), conditioning

    def paint(self, pixels: Pixels, conditioning: Vector, noise: Pixels) -> Any:
        """The output for a still, or for a tile of one."""
        given = self._padded(pixels), conditioning, *self._noise(pixels, noise)
        return self._output(self.run("paint", *given), pixels)

    def paint_frames(self, frames: Sequence[Pixels], conditionings: Sequence[Vector]) -> list[Any]:
        """The outputs for frames of one size: in batches, or in integers, as the engine prefers."""
        noise = self._noise(frames[0], None) if self.frame_graph == "paint" else []
        samples = [(self._padded(x), c, *noise) for x, c in zip(frames, conditionings, strict=True)]
        outputs: list[Any] = []
        for batch in batched(samples, self.engine.batch, strict=False):
            inputs = (np.stack(x) if len(x) > 1 else x[0][None] for x in zip(*batch, strict=True))
            outputs.extend(self.engine.run(self.frame_graph, *inputs)[0])
        return [self._output(output, frames[0]) for output in outputs]

    def run(self, graph: str, *inputs: Array) -> Any:
        """Any graph's first output. Pictures are whole strides, and nothing has a batch axis."""
        return _run(self.engine, graph, *inputs)[0]

    def prepare(self, graph: str, size: tuple[int, int]) -> None:
        """Compile a graph for pictures of this width and height."""
        stride = self.manifest.stride
        self.engine.prepare(graph, tuple(rounded_up(x, stride, 2 * stride) for x in size[::-1]))

    def _graph(self, name: str) -> Graph:
        path = self.folder / self.manifest.graphs[name]
        if name == "measure":  # runs once for each size
            return Graph(path, self.exact, any_size=True)
        # A clip has one size, and many frames. On ARM, OpenVINO rounds integer division where it
        # should floor, so the graphs' sums on shapes are right only if they are done at compiling.
        any_size = self.any_size and name != "frame" and openvino.IS_X86
        return Graph(path, self.exact or self.manifest.NEEDS_FLOAT32, any_size)

    def _noise(self, pixels: Pixels, noise: Pixels | None) -> list[Pixels]:
        """The last input of a graph that takes noise. Frames get zeros, and are painted calmer."""
        if not self.takes_noise:
            return []
        if noise is None:
            noise = np.full(pixels.shape[:2], ZERO_NOISE, np.uint8)
        return [self._padded(noise)]

    def _padded(self, pixels: Pixels, cells: int = 2) -> Pixels:
        return padded(pixels, self.manifest.stride, cells * self.manifest.stride)

    def _output(self, output: Array, pixels: Pixels) -> Any:
        if output.ndim != (4 if isinstance(self.manifest, GradingManifest) else 3):
            raise UnderpaintError(f"{self.folder}: its graphs are not of the kind on its card")
        return cropped(output, pixels)


def load_model(model: Model | str | os.PathLike[str] | None, mode: str | None = None) -> Model:
    """A model, checked to be for `mode`. None is the shipped one, which all callers share."""
    if model is None:
        return _shipped(mode or "art")
    if not isinstance(model, Model | str | os.PathLike):
        raise UnderpaintError(f"a model is a Model or its folder, not {type(model).__name__}")
    loaded = model if isinstance(model, Model) else Model(model)
    if mode not in (None, loaded.manifest.mode):
        raise UnderpaintError(f"this model is for the {loaded.manifest.mode} mode, not for {mode}")
    return loaded


@functools.cache
def _shipped(mode: str) -> Model:
    return Model.shipped(mode)


def _run(engine: Engine, graph: str, *inputs: Array) -> list[Array]:
    """A graph's outputs for one sample, without batch axes."""
    return [output[0] for output in engine.run(graph, *(x[None] for x in inputs))]
