"""Where results come from: a model, or the files that another tool wrote."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from underpaint.errors import UnderpaintError
from underpaint.lab.evaluation.cases import Case
from underpaint.media import folders
from underpaint.media.arrays import Pixels, resize, size_of
from underpaint.models.model import Model
from underpaint.stylizer import Stylizer

type Results = Callable[[int], Pixels]  # by the number of the frame


class ResultSource(ABC):
    """Gives the stylized frames of a case. A photo is a clip of one frame."""

    seconds: Sequence[float] = ()
    """What each timed frame took."""

    @abstractmethod
    def __call__(self, case: Case, frames: Sequence[Pixels]) -> Results: ...


class ModelResults(ResultSource):
    """Stylizes each frame by itself, as the papers do, or if `steady` with temporal smoothing."""

    def __init__(self, model: Model, steady: bool = False, **options: Any) -> None:
        self.model, self.steady, self.options = model, steady, options
        self._times: list[float] = []
        self._sizes: set[tuple[int, int]] = set()
        self.seconds = self._times

    def __call__(self, case: Case, frames: Sequence[Pixels]) -> Results:
        # For a model without a style, the case's is only what SIFID compares with.
        style = case.read_style() if self.model.takes_style else None
        stylizer = Stylizer(style, model=self.model, **self.options)
        if self.steady and len(frames) > 1:
            stream = stylizer.stream(frames)
            return [self._timed(frame, lambda _: next(stream)) for frame in frames].__getitem__
        is_clip = len(frames) > 1 and self.model.paints_clips_differently
        paint = (lambda frame: next(stylizer.stream([frame]))) if is_clip else stylizer.paint
        return lambda number: self._timed(frames[number], paint)

    def _timed(self, frame: Pixels, paint: Callable[[Pixels], Pixels]) -> Pixels:
        start, result = time.perf_counter(), paint(frame)
        if size_of(frame) in self._sizes:  # the first of each size is compiled for
            self._times.append(time.perf_counter() - start)
        self._sizes.add(size_of(frame))
        return result


class SavedResults(ResultSource):
    """Reads a picture, clip or folder of frames for each case, under its name in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._paths = {p.name if p.is_dir() else p.stem: p for p in folders.listing(folder)}

    def __call__(self, case: Case, frames: Sequence[Pixels]) -> Results:
        if (path := self._paths.get(case.name)) is None:
            raise UnderpaintError(f"{self.folder}: has no result called {case.name}")
        if len(results := case.read(path)) != len(frames):
            raise UnderpaintError(f"{path}: has {len(results)} frames, and its input {len(frames)}")
        return lambda number: resize(results[number], size_of(frames[number]))
