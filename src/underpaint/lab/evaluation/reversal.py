"""The steganography paper's tasks. Every picture goes through a PNG file before it is read."""

import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from underpaint.lab.evaluation import metrics
from underpaint.lab.evaluation.cases import Case
from underpaint.lab.evaluation.scoring import Judge, Scored, thumbnails
from underpaint.media.arrays import Pixels
from underpaint.media.pictures import read_picture
from underpaint.media.saving import Picture
from underpaint.reversible import restore
from underpaint.stylizer import Stylizer


class Way(ABC):
    """To paint, and to undo or redo a painting. `options` are a `Stylizer`'s."""

    def __init__(self, **options: Any) -> None:
        self.options = options

    def paint(self, photo: Pixels | Path, style: Pixels) -> Picture:
        return self._stylizer(style)(photo)

    @abstractmethod
    def reverse(self, painting: Path, photo: Pixels) -> Picture: ...

    @abstractmethod
    def restyle(self, painting: Path, style: Pixels) -> Picture: ...

    def _stylizer(self, style: Pixels) -> Stylizer:
        model = self.options.get("model")
        return Stylizer(None if model and not model.card.measures else style, **self.options)


class Naive(Way):
    """The baselines: paint the painting again. To reverse, the photo is their style."""

    def reverse(self, painting: Path, photo: Pixels) -> Picture:
        return self.paint(painting, photo)

    def restyle(self, painting: Path, style: Pixels) -> Picture:
        return self.paint(painting, style)


class Hiding(Way):
    def __init__(self, via_photo: bool = False, **options: Any) -> None:
        super().__init__(reversible=True, **options)
        self.via_photo = via_photo

    def reverse(self, painting: Path, photo: Pixels) -> Picture:
        return restore(painting, model=self.options.get("hider") or self.options.get("model"))

    def restyle(self, painting: Path, style: Pixels) -> Picture:
        return self._stylizer(style).restyle(painting, via_photo=self.via_photo)


class Reversal(Judge):
    """Scores a case: reverse, serial, and a chain of restyles through its `later` styles."""

    def __init__(self, way: Way) -> None:
        super().__init__()
        self.way = way

    def __call__(self, case: Case) -> Scored:
        way, (photo, *_) = self.way, case.read(case.content)
        first, *later = case.read_styles()
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, f"{case.name}.png")

            def saved(picture: Picture) -> Pixels:
                picture.save(file)
                return read_picture(file)

            chain = [saved(way.paint(photo, first))]
            restored = way.reverse(file, photo)
            chain += [saved(way.restyle(file, style)) for style in later]
            pairs = {"reverse": (saved(restored), photo)}
            for task, step in {"serial": 1, "chain": len(later)}.items():
                pairs[task] = chain[step], saved(way.paint(photo, later[step - 1]))
        scores = {"sifid": self.sifid(chain[0], first), "likeness": metrics.ssim(chain[0], photo)}
        for task, pair in pairs.items():
            scores |= {f"{task}_{name}": x for name, x in self.distances(*pair).items()}
        shown = photo, pairs["reverse"][0], *chain, pairs["chain"][1]
        return Scored(case.name, scores, thumbnails(*shown))
