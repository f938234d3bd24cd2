"""Running an evaluation, and writing what it found."""

import json
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.lab.evaluation.cases import Case
from underpaint.lab.evaluation.scoring import CaseScores, Evaluator
from underpaint.media.atomic import atomic
from underpaint.media.clips import Progress
from underpaint.media.saving import write_picture

type Means = dict[str, float]

SCORES = "scores.json"
ROWS = 12  # on one sheet
COLUMNS = {  # each score's heading and decimal places
    "brushwork": ("Brushwork ↑", 1),
    "outlines": ("Outlines ↑", 3),
    "layout": ("Layout ↑", 3),
    "palette": ("Palette ↓", 2),
    "sifid": ("SIFID ↓", 3),
    "lpips": ("LPIPS ↓", 3),
    "ssim": ("SSIM ↑", 3),
    "l2": ("L2 ↓", 4),
    "lpips_1": ("LPIPS, i=1 ↓", 3),
    "lpips_10": ("LPIPS, i=10 ↓", 3),
    "temporal_1": ("Temporal, i=1 ↓", 2),
    "temporal_10": ("Temporal, i=10 ↓", 2),
    "source_1": ("The source's, i=1", 2),
    "source_10": ("The source's, i=10", 2),
    "fps": ("Frames/s ↑", 1),
    "likeness": ("Likeness ↓", 3),
}
COLUMNS |= {
    f"{task}_{name}": (f"{task.capitalize()} {COLUMNS[name][0]}", COLUMNS[name][1])
    for task in ("reverse", "serial", "chain")
    for name in ("l2", "ssim", "lpips")
}


def evaluate(
    cases: Sequence[Case], evaluator: Evaluator, folder: Path, progress: Progress | None = None
) -> Means:
    """Score the cases, write the report into a new folder, and return each score's mean."""
    if folder.exists():
        raise UnderpaintError(f"{folder}: exists already; remove it, or name another with -o")
    rows = []
    for case in cases:
        rows.append(evaluator(case))
        if progress:
            progress(len(rows), len(cases))
    found = {name: [row.scores[name] for row in rows if name in row.scores] for name in COLUMNS}
    means = {name: statistics.fmean(scores) for name, scores in found.items() if scores}
    if evaluator.seconds:
        means["fps"] = 1 / statistics.median(evaluator.seconds)
    each = {row.name: row.scores | ({"flow": row.flow} if row.flow else {}) for row in rows}
    facts = {"protocol": asdict(cases[0].protocol), "means": means, "cases": each}
    with atomic(folder) as draft:
        draft.mkdir()
        (draft / SCORES).write_text(json.dumps(facts, indent=1) + "\n")
        lines = {row.name: row.scores for row in rows} | {"Mean": means}
        (draft / "table.md").write_text(table(lines), encoding="utf-8")
        _write_sheets([row for row in rows if not row.flow], draft / "sheet")
        _write_sheets([row for row in rows if row.flow], draft / "heat")
    return means


def table(
    rows: Mapping[str, Means], columns: Sequence[str] = (), paper: Mapping[str, Means] | None = None
) -> str:
    """A Markdown table of scores, with any of a `paper`'s figures in brackets after ours."""
    columns = columns or [name for name in COLUMNS if any(name in row for row in rows.values())]

    def cell(label: str, name: str) -> str:
        ours, theirs = rows[label].get(name), (paper or {}).get(label, {}).get(name)
        digits = COLUMNS.get(name, ("", 1))[1]
        return ("" if ours is None else f"{ours:.{digits}f}") + (f" ({theirs})" if theirs else "")

    lines = [
        ["", *(COLUMNS.get(name, (name,))[0] for name in columns)],
        ["---"] * (len(columns) + 1),
    ]
    lines += [[label.replace("|", r"\|"), *(cell(label, n) for n in columns)] for label in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def comparison_table(
    rows: Mapping[str, Means], columns: Sequence[str], paper: Mapping[str, Any]
) -> str:
    """A `table` for which `paper` lists each row's published figures, in the columns' order."""
    figures = {label: dict(zip(columns, row, strict=False)) for label, row in paper.items()}
    return table(rows, columns, figures)


def _write_sheets(rows: Sequence[CaseScores], stem: Path) -> None:
    for number, start in enumerate(range(0, len(rows), ROWS), 1):
        sheet = np.vstack([np.hstack(row.pictures) for row in rows[start : start + ROWS]])
        write_picture(sheet, stem.with_name(f"{stem.name}-{number}.jpg"))
