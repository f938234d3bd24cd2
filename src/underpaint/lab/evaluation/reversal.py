"""The steganography paper's tasks. Every picture goes through a PNG file before it is read."""

import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from underpaint.lab.evaluation import metrics
from underpaint.lab.evaluation.cases import Case
from underpaint.lab.evaluation.scoring import CaseScores, Evaluator, thumbnails
from underpaint.media.arrays import Pixels
from underpaint.media.pictures import read_picture
from underpaint.media.saving import Picture
from underpaint.reversible import restore
from underpaint.stylizer import Stylizer


class Strategy(ABC):
    """A way to paint a photo, get it back and change its style. `options` go to `Stylizer`."""

    def __init__(self, **options: Any) -> None:
        self.options = options

    def paint(self, photo: Pixels | Path, style: Pixels) -> Picture:
        return self._stylizer(style)(photo)

    @abstractmethod
    def reverse(self, painting: Path, photo: Pixels) -> Picture:
        """Recover the photo from the painting. Only a baseline may look at `photo`."""

    @abstractmethod
    def restyle(self, painting: Path, style: Pixels) -> Picture:
        """Turn the painting into one of the same photo in another style."""

    def _stylizer(self, style: Pixels) -> Stylizer:
        model = self.options.get("model")
        return Stylizer(None if model and not model.takes_style else style, **self.options)


class NaiveBaseline(Strategy):
    """The baseline: stylize the painting again. To reverse it, the photo is the style."""

    def reverse(self, painting: Path, photo: Pixels) -> Picture:
        return self.paint(painting, photo)

    def restyle(self, painting: Path, style: Pixels) -> Picture:
        return self.paint(painting, style)


class Steganography(Strategy):
    """The painting carries the photo or its features, and both tasks read them."""

    def __init__(self, via_photo: bool = False, **options: Any) -> None:
        super().__init__(reversible=True, **options)
        self.via_photo = via_photo

    def reverse(self, painting: Path, photo: Pixels) -> Picture:
        return restore(painting, model=self.options.get("hider") or self.options.get("model"))

    def restyle(self, painting: Path, style: Pixels) -> Picture:
        return self._stylizer(style).restyle(painting, via_photo=self.via_photo)


class ReversalEvaluator(Evaluator):
    """Scores reverse and serial style transfer, and a chain through the case's `later` styles."""

    def __init__(self, strategy: Strategy) -> None:
        super().__init__()
        self.strategy = strategy

    def __call__(self, case: Case) -> CaseScores:
        strategy, (photo, *_) = self.strategy, case.read_content()
        first, *later = case.read_styles()
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, f"{case.name}.png")

            def saved(picture: Picture) -> Pixels:
                picture.save(file)
                return read_picture(file)

            chain = [saved(strategy.paint(photo, first))]
            restored = strategy.reverse(file, photo)
            chain += [saved(strategy.restyle(file, style)) for style in later]
            pairs = {"reverse": (saved(restored), photo)}
            for task, step in {"serial": 1, "chain": len(later)}.items():
                pairs[task] = chain[step], saved(strategy.paint(photo, later[step - 1]))
        scores = {"sifid": self.sifid(chain[0], first), "likeness": metrics.ssim(chain[0], photo)}
        for task, pair in pairs.items():
            scores |= {f"{task}_{name}": x for name, x in self.distances(*pair).items()}
        shown = photo, pairs["reverse"][0], *chain, pairs["chain"][1]
        return CaseScores(case.name, scores, thumbnails(*shown))
