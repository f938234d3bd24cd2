"""Scoring one stylized picture or clip."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps
lazy from matplotlib import colormaps

from underpaint.lab.evaluation import metrics, painterly
from underpaint.lab.evaluation.cases import Case
from underpaint.lab.evaluation.dinov2 import Dinov2
from underpaint.lab.evaluation.flow import temporal_loss
from underpaint.lab.evaluation.results import Results, ResultSource
from underpaint.media.arrays import Pixels

INTERVALS = (1, 10)
THUMBNAIL = (256, 256)
HOTTEST = 64  # the difference, in levels, at which a heat map is white


@dataclass(frozen=True)
class CaseScores:
    """One case's scores, by the names of the report's columns."""

    name: str
    scores: dict[str, float]
    pictures: list[Pixels]
    """Thumbnails for a row of a sheet."""
    flow: str | None = None
    """For a clip: whether its flow at interval 1 was true or estimated."""


class Evaluator(ABC):
    """Scores cases one at a time, and holds the networks that the measures need."""

    seconds: Sequence[float] = ()
    """What each timed frame took."""

    def __init__(self) -> None:
        self.lpips, self.sifid = metrics.Lpips(), metrics.Sifid()

    @abstractmethod
    def __call__(self, case: Case) -> CaseScores: ...

    def distances(self, a: Pixels, b: Pixels) -> dict[str, float]:
        """LPIPS, SSIM and L2 between two pictures of one size."""
        return {"lpips": self.lpips(a, b), "ssim": metrics.ssim(a, b), "l2": metrics.l2(a, b)}


class StyleEvaluator(Evaluator):
    """Scores stylization by the CCPL paper's measures and, if `painterly`, by that module's."""

    def __init__(self, source: ResultSource, painterly: bool = False) -> None:
        super().__init__()
        self.source, self.seconds = source, source.seconds
        self._dinov2 = Dinov2.small() if painterly else None

    def __call__(self, case: Case) -> CaseScores:
        frames = case.read_content()
        results = functools.cache(self.source(case, frames))
        if len(frames) > 1:
            return self._clip(case, frames, results)
        (content,), style, result = frames, case.read_style(), results(0)
        scores = {} if style is None else {"sifid": self.sifid(result, style)}
        scores |= self.distances(result, content) | self._painterly(content, style, result)
        return CaseScores(case.name, scores, thumbnails(content, style, result))

    def _clip(self, case: Case, frames: list[Pixels], results: Results) -> CaseScores:
        # Enough for a frame's features to last until the longest interval has passed.
        features = functools.lru_cache(16)(lambda number: self.lpips.features(results(number)))
        found: dict[str, list[float]] = {}
        for start in range(0, len(frames), case.protocol.every):
            for interval in (i for i in INTERVALS if start + i < len(frames)):
                pair, flow = (start, start + interval), case.flow(frames, start, interval)
                scores = {
                    "lpips": self.lpips.between(*map(features, pair)),
                    "temporal": temporal_loss(results(start), results(start + interval), flow),
                    "source": temporal_loss(frames[start], frames[start + interval], flow),
                }
                for name, score in scores.items():
                    found.setdefault(f"{name}_{interval}", []).append(score)
        scores = {name: float(np.mean(each)) for name, each in found.items()}
        if self._dinov2:
            scores |= self._painterly(frames[-1], case.read_style(), results(len(frames) - 1))
        heat = heat_map(frames[0], frames[1]), heat_map(results(0), results(1))
        return CaseScores(
            case.name,
            scores,
            thumbnails(frames[0], results(0), *heat),
            "true" if case.true_flow else "estimated",
        )

    def _painterly(self, photo: Pixels, style: Pixels | None, result: Pixels) -> dict[str, float]:
        if self._dinov2 is None:
            return {}
        scores = {"outlines": painterly.outlines(photo, result)}
        scores["layout"] = painterly.layout(photo, result)
        if style is not None:
            scores["brushwork"] = painterly.brushwork(photo, style, result, self._dinov2)
            scores["palette"] = painterly.palette(style, result)
        return {name: score for name, score in scores.items() if score is not None}


def heat_map(a: Pixels, b: Pixels) -> Pixels:
    """The difference of two frames, as in the CCPL paper's Figure 5, on a fixed scale."""
    difference = np.abs(a.astype(np.int16) - b).mean(2)
    return colormaps["hot"](difference / HOTTEST, bytes=True)[..., :3]


def thumbnails(*pictures: Pixels | None) -> list[Pixels]:
    """The pictures that are not None, each padded to the size of a sheet's cell."""
    return [
        np.asarray(ImageOps.pad(Image.fromarray(p), THUMBNAIL)) for p in pictures if p is not None
    ]
