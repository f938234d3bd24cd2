"""Scoring one case."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from underpaint.lab.evaluation import metrics
from underpaint.lab.evaluation.cases import Case
from underpaint.lab.evaluation.flow import temporal_loss
from underpaint.lab.evaluation.subjects import Results, Subject
from underpaint.media.arrays import Pixels

INTERVALS = (1, 10)
THUMBNAIL = (256, 256)
HOTTEST = 64  # the difference, in levels, at which a heat map is white


@dataclass(frozen=True)
class Scored:
    name: str
    scores: dict[str, float]
    pictures: list[Pixels]
    """Thumbnails for a row of a sheet."""
    flow: str | None = None
    """For a clip: whether its flow at interval 1 was true or estimated."""


class Judge(ABC):
    seconds: Sequence[float] = ()
    """What each timed frame took."""

    def __init__(self) -> None:
        self.lpips, self.sifid = metrics.Lpips(), metrics.Sifid()

    @abstractmethod
    def __call__(self, case: Case) -> Scored: ...

    def distances(self, a: Pixels, b: Pixels) -> dict[str, float]:
        return {"lpips": self.lpips(a, b), "ssim": metrics.ssim(a, b), "l2": metrics.l2(a, b)}


class Scorer(Judge):
    """The CCPL paper's measures."""

    def __init__(self, subject: Subject) -> None:
        super().__init__()
        self.subject, self.seconds = subject, subject.seconds

    def __call__(self, case: Case) -> Scored:
        frames = case.read(case.content)
        results = functools.cache(self.subject(case, frames))
        if len(frames) > 1:
            return self._clip(case, frames, results)
        (content,), style, result = frames, case.read_style(), results(0)
        scores = {} if style is None else {"sifid": self.sifid(result, style)}
        scores |= self.distances(result, content)
        return Scored(case.name, scores, thumbnails(content, style, result))

    def _clip(self, case: Case, frames: list[Pixels], results: Results) -> Scored:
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
        heat = heat_map(frames[0], frames[1]), heat_map(results(0), results(1))
        return Scored(
            case.name,
            {name: float(np.mean(scores)) for name, scores in found.items()},
            thumbnails(frames[0], results(0), *heat),
            "true" if case.truth else "estimated",
        )


def heat_map(a: Pixels, b: Pixels) -> Pixels:
    """The difference of two frames, as in the CCPL paper's Figure 5, on a fixed scale."""
    from matplotlib import colormaps

    difference = np.abs(a.astype(np.int16) - b).mean(2)
    return colormaps["hot"](difference / HOTTEST, bytes=True)[..., :3]


def thumbnails(*pictures: Pixels | None) -> list[Pixels]:
    return [
        np.asarray(ImageOps.pad(Image.fromarray(p), THUMBNAIL)) for p in pictures if p is not None
    ]
