"""Figures."""

from pathlib import Path

from matplotlib.figure import Figure

from underpaint.lab.evaluation.report import COLUMNS, Means
from underpaint.media.atomic import atomic

MEASURES = ("sifid", "temporal_1", "temporal_10")


def plot_ablations(sweeps: dict[str, dict[float, Means]], path: Path) -> None:
    """A column for each factor and a row for each measure, on one scale across a row."""
    figure = Figure((9, 6), layout="constrained")
    grid = figure.subplots(len(MEASURES), len(sweeps), sharex="col", sharey="row", squeeze=False)
    for row, measure in zip(grid, MEASURES, strict=True):
        row[0].set_ylabel(COLUMNS[measure][0])
        for axes, sweep in zip(row, sweeps.values(), strict=True):
            axes.plot([f"{x:g}" for x in sweep], [m[measure] for m in sweep.values()], marker="o")
            axes.grid(alpha=0.3)
    for axes, factor in zip(grid[-1], sweeps, strict=True):
        axes.set_xlabel(factor)
    with atomic(path) as draft:
        figure.savefig(draft, dpi=90, metadata={"Software": None})
