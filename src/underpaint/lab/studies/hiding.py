"""The steganography paper's tables, in Markdown, with the paper's figures in brackets."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from underpaint.lab.evaluation.cases import Case, Protocol, cases, media_in
from underpaint.lab.evaluation.report import Means, beside
from underpaint.lab.evaluation.reversal import Hiding, Naive, Reversal, Way
from underpaint.lab.presets import hiding, paper
from underpaint.lab.recipes.base import Settings
from underpaint.lab.recipes.paper import PaperWeights
from underpaint.lab.studies.bench import ART, Bench
from underpaint.runtime.model import Model

TASKS = [f"{task}_{name}" for task in ("reverse", "serial") for name in ("l2", "ssim", "lpips")]
COLUMNS = (*TASKS, "chain_ssim", "likeness", "sifid")
TWO_STAGE = 0.0187, 0.4796, 0.3323, 0.0148, 0.7143, 0.2437
END_TO_END = 0.0193, 0.5945, 0.3802, 0.0104, 0.8523, 0.1487
GATYS = "Gatys, on every fourth pair"  # it takes nine optimisations for each
PAPER = {
    GATYS: (4.4331, 0.2033, 0.3684, 7.5239, 0.0472, 0.4317),
    "AdaIN": (0.0368, 0.3818, 0.4614, 0.0213, 0.5477, 0.3637),
    "Two-stage": TWO_STAGE,
    "End-to-end": END_TO_END,
    "Table 2: two-stage": TWO_STAGE,
    "Table 2: no identity mapping": (0.0226, 0.4596, 0.3637, 0.0152, 0.6990, 0.2560),
    "Table 2: adversarial loss": (0.0271, 0.4292, 0.3878, 0.0168, 0.5946, 0.3236),
    "Table 3: from the restored photo": (None, None, None, 0.0256, 0.4869, 0.4036),
    "Tables 4, 5: end-to-end": END_TO_END,
    "Table 4: VGG for the inverter": (0.0241, 0.5190, 0.4727, 0.0149, 0.7525, 0.2362),
    "Table 5: AdaIN's decoder": (0.0349, 0.4261, 0.4141),
}


def table_1(bench: Bench) -> str:
    """The baselines, both models and the default method."""
    found = _cases(bench)
    rows = {GATYS: _score(bench, "gatys", Naive(method="gatys", steps=50), found[::4])}
    for label, run in (("AdaIN", _plain(bench)), ("AdaIN + cycle", _cycle(bench))):
        rows[label] = _score(bench, run.name, Naive(model=bench.model(run)), found)
    for name in ("two-stage", "end-to-end"):
        rows[name.capitalize()] = _score(bench, name, Hiding(model=_finished(bench, name)), found)
    rows["Underpaint's default"] = _score(bench, "default", Hiding(), found)
    return bench.keep("table-1.md", beside(rows, COLUMNS, PAPER))


def tables_2_to_5(bench: Bench) -> str:
    """Each option against its model, all from equally short runs."""
    two, end = _two_stage(bench), _end_to_end(bench)
    if not bench.published:
        two, end = replace(two, steps=400, warmup=20), replace(end, steps=250, warmup=20)
    judged = replace(two, weights=replace(two.weights, adversary=0.05))
    start, found, rows = _first(bench), _cases(bench)[::2], {}
    arms: dict[str, tuple[str, Settings, Path]] = {
        "Table 2: two-stage": ("short-two-stage", two, start),
        "Table 2: no identity mapping": ("no-identity", two, _plain(bench)),
        "Table 2: adversarial loss": ("adversary", judged, start),
        "Table 3: from the restored photo": ("short-two-stage", two, start),
        "Tables 4, 5: end-to-end": ("short-end-to-end", end, start),
        "Table 4: VGG for the inverter": ("no-inverter", replace(end, inverter=False), start),
        "Table 5: AdaIN's decoder": ("adain-decoder", replace(end, plain=False), start),
    }
    for label, (name, settings, first) in arms.items():
        model, via_photo = bench.model(bench.train(name, settings, ART, first)), "photo" in label
        rows[label] = _score(
            bench, name + "-via-photo" * via_photo, Hiding(via_photo, model=model), found
        )
    return bench.keep("tables-2-to-5.md", beside(rows, COLUMNS, PAPER))


def figure_10(bench: Bench) -> str:
    """Other first stages, under the two-stage model's hiding networks as they are."""
    hider, found = _finished(bench, "two-stage"), _cases(bench)[::2]
    style = media_in(bench.find("paintings"))[0]
    fixed = bench.train("fixed", hiding.fixed_style(), ("photos", style.resolve()))
    stages: dict[str, dict[str, Any]] = {
        "AdaIN": {"model": hider},
        "WCT": {"model": hider, "method": "wct"},
        "Fixed style": {"model": bench.model(fixed)},
        "Underpaint": {"model": Model.shipped()},
    }
    rows = {}
    for label, options in stages.items():
        name = "stage-" + label.lower().replace(" ", "-")
        rows[f"{label}, hidden"] = _score(bench, name, Hiding(True, hider=hider, **options), found)
        rows[f"{label}, naive"] = _score(bench, f"{name}-naive", Naive(**options), found)
    return bench.keep("figure-10.md", beside(rows, (*TASKS, "chain_ssim"), {}))


def _cases(bench: Bench) -> list[Case]:
    photos, paintings = (media_in([x]) for x in bench.find("eval/photos", "eval/paintings"))
    return cases(photos, paintings, Protocol(256))


def _score(bench: Bench, name: str, way: Way, found: list[Case]) -> Means:
    return bench.means(bench.out / "reports" / name, found, lambda: Reversal(way))


def _first(bench: Bench) -> Path:
    if bench.published:
        return bench.train("two-stage-1", hiding.two_stage_1(), ART)
    start = bench.train("start", paper.reduced_start(), ART)
    return bench.train("compact-adain", hiding.compact_adain(), ART, start)


def _plain(bench: Bench) -> Path:
    if bench.published:
        return bench.train("adain", replace(hiding.two_stage_1(), own_style=0), ART)
    settings = replace(hiding.compact_adain(), steps=800, seed=4, weights=PaperWeights(style=4))
    return bench.train("adain", settings, ART, _first(bench))


def _cycle(bench: Bench) -> Path:
    if bench.published:
        return bench.train("adain-cycle", hiding.adain_cycle(), ART)
    weights = PaperWeights(style=4, cycle=100)
    settings = replace(hiding.compact_adain(), steps=400, seed=4, weights=weights)
    return bench.train("adain-cycle", settings, ART, _first(bench))


def _two_stage(bench: Bench) -> Any:
    return hiding.two_stage_2() if bench.published else hiding.compact_two_stage()


def _end_to_end(bench: Bench) -> Any:
    return hiding.end_to_end() if bench.published else hiding.compact_end_to_end()


def _finished(bench: Bench, name: str) -> Model:
    """From the bench's folder of models, or else newly trained."""
    if bench.models:
        return Model(bench.models / name)
    settings = _two_stage(bench) if name == "two-stage" else _end_to_end(bench)
    start = None if bench.published and name == "end-to-end" else _first(bench)
    return bench.model(bench.train(name, settings, ART, start))
