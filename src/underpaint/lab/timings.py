"""The rows of `bench --features` that need torch."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from underpaint.bench.clips import Feature
from underpaint.bench.timing import scene
from underpaint.lab.evaluation import report
from underpaint.lab.evaluation.cases import Protocol, cases
from underpaint.lab.evaluation.results import ModelResults
from underpaint.lab.evaluation.scoring import StyleEvaluator
from underpaint.lab.loop import Run
from underpaint.lab.methods.compact.presets import art_12
from underpaint.media.saving import write_picture
from underpaint.models.folder import SHIPPED
from underpaint.models.model import Model
from underpaint.stylizer import Stylizer

SIDES = {"small": 96, "large": 384}  # of a training crop; pictures have twice that
STEPS = 5


def features(folder: Path, scale: str) -> Iterator[Feature]:
    side, style = SIDES[scale], folder / "style.jpg"
    write_picture(scene(2 * side, 2 * side), photo := folder / "square.jpg")

    def fresh() -> Path:
        return Path(tempfile.mkdtemp(dir=folder), "out")

    evaluator, pair = (
        StyleEvaluator(ModelResults(model=Model.shipped())),
        ["--content", photo, "--style", style],
    )
    yield (
        "evaluation",
        lambda: report.evaluate(
            cases([photo], [style], Protocol(), False), evaluator, fresh(), lambda *_: None
        ),
        ["evaluate", *pair, "-o", fresh()],
    )

    slow, out = Stylizer(style, method="best", steps=STEPS), folder / "out.jpg"
    method = ["--method", "best", "--steps", STEPS]
    yield (
        f"{STEPS} steps of best",
        lambda: slow.write(photo, out, overwrite=True),
        ["stylize", photo, "--style", style, *method, "-o", out, "--overwrite"],
    )

    changes: dict[str, Any] = {"steps": STEPS, "crop": side, "style_pool": 2, "content_pool": 2}

    def train() -> None:
        Run(replace(art_12(), **changes), photo, style, fresh(), start=SHIPPED / "art").train()

    words = [word for name, x in changes.items() for word in (f"--{name.replace('_', '-')}", x)]
    start = ["--start-from", SHIPPED / "art", "--out", fresh()]
    yield f"{STEPS} training steps", train, ["train", "art-12", *pair, *words, *start]
