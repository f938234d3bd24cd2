"""The experiment runner: it trains, exports and scores arms, and skips what is done already."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from underpaint.errors import UnderpaintError
from underpaint.lab.evaluation.cases import Case
from underpaint.lab.evaluation.report import SCORES, Means, evaluate
from underpaint.lab.evaluation.results import ModelResults
from underpaint.lab.evaluation.scoring import Evaluator, StyleEvaluator
from underpaint.lab.export import export
from underpaint.lab.loop import Run
from underpaint.lab.settings import Settings
from underpaint.media.atomic import atomic
from underpaint.models.model import Model

ART = ("photos", "paintings")


@dataclass(frozen=True)
class Runner:
    """Reads pictures from `data`, and keeps runs, models and reports in `out`."""

    data: Path
    out: Path
    published: bool = False
    """The paper's schedules in place of the reduced ones."""
    say: Callable[[str], None] = lambda line: None
    models: Path | None = None
    """Finished two-stage and end-to-end models, to score in place of new ones."""

    def find(self, *names: str | Path) -> list[Path]:
        """These paths within the data. Raises UnderpaintError if one is missing."""
        for name in names:
            if not (self.data / name).exists():
                raise UnderpaintError(f"{self.data / name}: this study needs that folder")
        return [self.data / name for name in names]

    def train(
        self,
        name: str,
        settings: Settings,
        folders: Sequence[str | Path],
        start: Path | None = None,
    ) -> Path:
        """Train on a folder of content and one of styles, and give the finished run's folder."""
        content, style = self.find(*folders)
        run = Run(settings, content, style, self.out / name, start=start)
        if run.step < settings.steps:
            self.say(f"{name}: training from step {run.step} to {settings.steps}")
            run.train()
        return run.folder

    def model(self, run: Path, graphs: Path | None = None) -> Model:
        """The run, exported. Arms of one network may share a folder of `graphs`."""
        if not (run / "model").exists():
            export(run, run / "model", graphs)
        return Model(run / "model")

    def score(self, run: Path, cases: Sequence[Case], graphs: Path | None = None) -> Means:
        return self.means(
            run / "report", cases, lambda: StyleEvaluator(ModelResults(self.model(run, graphs)))
        )

    def means(
        self, report: Path, cases: Sequence[Case], evaluator: Callable[[], Evaluator]
    ) -> Means:
        if not report.exists():
            self.say(f"{report}: scoring")
            evaluate(cases, evaluator(), report)
        return json.loads((report / SCORES).read_bytes())["means"]

    def keep(self, name: str, text: str) -> str:
        """Save a table, and give it back."""
        with atomic(self.out / name) as draft:
            draft.write_text(text, encoding="utf-8")
        return text
