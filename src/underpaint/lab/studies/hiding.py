"""The steganography paper's tables, in Markdown, with the paper's figures in brackets."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from underpaint.lab.evaluation.cases import Case, Protocol, cases, media_in
from underpaint.lab.evaluation.report import Means, comparison_table
from underpaint.lab.evaluation.reversal import (
    NaiveBaseline,
    ReversalEvaluator,
    Steganography,
    Strategy,
)
from underpaint.lab.methods.end_to_end.presets import compact_end_to_end, end_to_end
from underpaint.lab.methods.fixed.presets import fixed_style
from underpaint.lab.methods.sctnet.presets import reduced_start
from underpaint.lab.methods.sctnet.recipe import SCTNetWeights
from underpaint.lab.methods.two_stage import presets
from underpaint.lab.settings import Settings
from underpaint.lab.studies.runner import ART, Runner
from underpaint.models.model import Model

TASKS = [f"{task}_{name}" for task in ("reverse", "serial") for name in ("l2", "ssim", "lpips")]
COLUMNS = (*TASKS, "chain_ssim", "likeness", "sifid")
TWO_STAGE = 0.0187, 0.4796, 0.3323, 0.0148, 0.7143, 0.2437
END_TO_END = 0.0193, 0.5945, 0.3802, 0.0104, 0.8523, 0.1487
GATYS = "Gatys, on every fourth pair"  # it takes nine optimisations for each
GATYS_STEPS = 50
SIDE = 256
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


def table_1(runner: Runner) -> str:
    """The baselines, both models, and the default hiding in the shipped network's paintings."""
    found = _cases(runner)
    rows = {
        GATYS: _score(runner, "gatys", NaiveBaseline(method="gatys", steps=GATYS_STEPS), found[::4])
    }
    for label, run in (("AdaIN", _plain(runner)), ("AdaIN + cycle", _cycle(runner))):
        rows[label] = _score(runner, run.name, NaiveBaseline(model=runner.model(run)), found)
    for name in ("two-stage", "end-to-end"):
        rows[name.capitalize()] = _score(
            runner, name, Steganography(model=_finished(runner, name)), found
        )
    rows["Underpaint's default"] = _score(runner, "default", Steganography(method="fast"), found)
    return runner.keep("table-1.md", comparison_table(rows, COLUMNS, PAPER))


def tables_2_to_5(runner: Runner) -> str:
    """Each option against its model, all from equally short runs."""
    two, end = _two_stage(runner), _end_to_end(runner)
    if not runner.published:
        two, end = replace(two, steps=400, warmup=20), replace(end, steps=250, warmup=20)
    judged = replace(two, weights=replace(two.weights, adversary=0.05))
    start, found, rows = _first(runner), _cases(runner)[::2], {}
    arms: dict[str, tuple[str, Settings, Path]] = {
        "Table 2: two-stage": ("short-two-stage", two, start),
        "Table 2: no identity mapping": ("no-identity", two, _plain(runner)),
        "Table 2: adversarial loss": ("adversary", judged, start),
        "Table 3: from the restored photo": ("short-two-stage", two, start),
        "Tables 4, 5: end-to-end": ("short-end-to-end", end, start),
        "Table 4: VGG for the inverter": ("no-inverter", replace(end, inverter=False), start),
        "Table 5: AdaIN's decoder": ("adain-decoder", replace(end, plain=False), start),
    }
    for label, (name, settings, first) in arms.items():
        model, via_photo = runner.model(runner.train(name, settings, ART, first)), "photo" in label
        rows[label] = _score(
            runner, name + "-via-photo" * via_photo, Steganography(via_photo, model=model), found
        )
    return runner.keep("tables-2-to-5.md", comparison_table(rows, COLUMNS, PAPER))


def figure_10(runner: Runner) -> str:
    """Other first stages, under the two-stage model's hiding networks as they are."""
    hider, found = _finished(runner, "two-stage"), _cases(runner)[::2]
    style = media_in(runner.find("paintings"))[0]
    fixed = runner.train("fixed", fixed_style(), ("photos", style.resolve()))
    stages: dict[str, dict[str, Any]] = {
        "AdaIN": {"model": hider},
        "WCT": {"model": hider, "method": "wct"},
        "Fixed style": {"model": runner.model(fixed)},
        "Underpaint": {"model": Model.shipped(), "method": "fast"},
    }
    rows = {}
    for label, options in stages.items():
        name = "stage-" + label.lower().replace(" ", "-")
        rows[f"{label}, hidden"] = _score(
            runner, name, Steganography(True, hider=hider, **options), found
        )
        rows[f"{label}, naive"] = _score(runner, f"{name}-naive", NaiveBaseline(**options), found)
    return runner.keep("figure-10.md", comparison_table(rows, (*TASKS, "chain_ssim"), {}))


def _cases(runner: Runner) -> list[Case]:
    photos, paintings = (media_in([x]) for x in runner.find("eval/photos", "eval/paintings"))
    return cases(photos, paintings, Protocol(SIDE))


def _score(runner: Runner, name: str, strategy: Strategy, found: list[Case]) -> Means:
    return runner.means(runner.out / "reports" / name, found, lambda: ReversalEvaluator(strategy))


def _first(runner: Runner) -> Path:
    if runner.published:
        return runner.train("two-stage-1", presets.two_stage_1(), ART)
    start = runner.train("start", reduced_start(), ART)
    return runner.train("compact-adain", presets.compact_adain(), ART, start)


def _plain(runner: Runner) -> Path:
    if runner.published:
        return runner.train("adain", replace(presets.two_stage_1(), own_style=0), ART)
    settings = replace(presets.compact_adain(), steps=800, seed=4, weights=SCTNetWeights(style=4))
    return runner.train("adain", settings, ART, _first(runner))


def _cycle(runner: Runner) -> Path:
    if runner.published:
        return runner.train("adain-cycle", presets.adain_cycle(), ART)
    weights = SCTNetWeights(style=4, cycle=100)
    settings = replace(presets.compact_adain(), steps=400, seed=4, weights=weights)
    return runner.train("adain-cycle", settings, ART, _first(runner))


def _two_stage(runner: Runner) -> Any:
    return presets.two_stage_2() if runner.published else presets.compact_two_stage()


def _end_to_end(runner: Runner) -> Any:
    return end_to_end() if runner.published else compact_end_to_end()


def _finished(runner: Runner, name: str) -> Model:
    """From the runner's folder of models, or else newly trained."""
    if runner.models:
        return Model(runner.models / name)
    settings = _two_stage(runner) if name == "two-stage" else _end_to_end(runner)
    start = None if runner.published and name == "end-to-end" else _first(runner)
    return runner.model(runner.train(name, settings, ART, start))
