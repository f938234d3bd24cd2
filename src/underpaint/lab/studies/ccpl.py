"""The CCPL paper's experiments. Each gives a table in Markdown, with the paper's in brackets."""

import json
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from underpaint.bench.timing import scene, seconds
from underpaint.lab.evaluation.cases import Case, Protocol, cases, media_in
from underpaint.lab.evaluation.report import Means, comparison_table, table
from underpaint.lab.export import write_model
from underpaint.lab.methods.compact.presets import art_ablation
from underpaint.lab.methods.compact.settings import CompactSettings
from underpaint.lab.methods.cut import presets as cut_presets
from underpaint.lab.methods.cut.recipe import CutWeights, Encoder
from underpaint.lab.methods.sctnet import presets
from underpaint.lab.methods.sctnet.recipe import SCTNetWeights
from underpaint.lab.registry import build
from underpaint.lab.studies.plots import plot_ablations
from underpaint.lab.studies.runner import ART, Runner
from underpaint.media.arrays import flatten, resize
from underpaint.media.pictures import read_picture
from underpaint.models.folder import SHIPPED
from underpaint.stylizer import Stylizer

NAMES = {"sct": "SCTNet", "adain": "AdaIN", "sanet": "SANet", "linear": "Linear"}
STEADINESS = ("sifid", "lpips_1", "lpips_10", "temporal_1", "temporal_10")
TABLE_1 = {
    "SCTNet": (2.29, 0.187, 0.446, 4.82, 12.22),
    "SCTNet + CCPL": (2.43, 0.144, 0.367, 3.45, 5.08),
    "AdaIN": (2.44, 0.184, 0.444, 5.16, 7.92),
    "AdaIN + CCPL": (2.58, 0.163, 0.408, 4.21, 6.72),
    "SANet": (2.40, 0.227, 0.478, 6.31, 13.72),
    "SANet + CCPL": (2.60, 0.167, 0.390, 4.42, 7.09),
    "Linear": (2.38, 0.160, 0.417, 4.25, 7.61),
    "Linear + CCPL": (2.47, 0.147, 0.370, 4.01, 6.96),
}
TABLE_2 = {"SCTNet": (1.65, 0.427), "SCTNet + CCPL": (2.14, 0.351)}
TABLE_3 = {
    "SCTNet": (77.0, 21.7, 5.0),
    "AdaIN": (40.0, 12.5, 2.7),
    "SANet": (34.5, 14.3, 2.7),
    "Linear": (66.7, 18.9, 4.6),
}
SIDES = (256, 512, 1024)
REDUCED_SIDE = 256
CUT_SEEDS = 1, 2, 3
CUT_ARMS: list[tuple[Encoder, float]] = [
    *(("generator", weight) for weight in (0, 0.125, 0.5, 2)),
    ("vgg", 0.5),
]
PAN = 21  # frames, each a pixel further


def table_1(runner: Runner) -> str:
    """Four transforms, each with and without CCPL."""
    found, rows = _art_cases(runner), dict[str, Means]()
    for transform in NAMES:
        rows |= _pair(runner, transform, found, transform=transform)
    return runner.keep("table-1.md", comparison_table(rows, (*STEADINESS, "ssim"), TABLE_1))


def table_2(runner: Runner) -> str:
    """The photorealistic SCTNet, with and without CCPL."""
    (pairs,) = runner.find("eval/photo_pairs")
    photos, references = (sorted(pairs.glob(f"*_{kind}.*")) for kind in ("content", "reference"))
    found = cases(media_in(photos), media_in(references), Protocol())
    rows = _pair(runner, "photo", found, mode="photo")
    return runner.keep("table-2.md", comparison_table(rows, ("sifid", "lpips", "ssim"), TABLE_2))


def table_3(runner: Runner) -> str:
    """Frames a second of the networks at their published size. Weights do not matter to it."""
    models: dict[str, Path | None] = {}
    with tempfile.TemporaryDirectory() as folder:
        for transform, name in NAMES.items():
            recipe, models[name] = (
                build(replace(presets.sctnet(), transform=transform)),
                Path(folder, name),
            )
            write_model(recipe, [], Path(folder, name))
        rows = {name: _speeds(model) for name, model in (models | {"Underpaint": None}).items()}
    return runner.keep("table-3.md", comparison_table(rows, list(rows["Underpaint"]), TABLE_3))


def figure_8(runner: Runner) -> str:
    """Layers, vectors and weight of CCPL, each varied on the compact SCTNet."""
    base = art_ablation()

    def weighted(ratio: float) -> CompactSettings:
        return replace(base, weights=replace(base.weights, ccpl=ratio * base.weights.style))

    sweeps: dict[str, dict[float, CompactSettings]] = {
        "Layers": {n: replace(base, ccpl_layers=n) for n in range(5)},
        "Vectors": {n: replace(base, anchors=n // 8) for n in (16, 32, 64, 128)},
        "Weight ratio": {ratio: weighted(ratio) for ratio in (0.125, 0.5, 1, 2)},
    }
    found, results = _art_cases(runner), dict[str, dict[float, Means]]()
    for factor, sweep in sweeps.items():
        for value, settings in sweep.items():
            name = f"ablation-{settings.ccpl_layers}-{settings.anchors}-{settings.weights.ccpl:g}"
            run = runner.train(name, settings, ART, SHIPPED / "art")
            cost = {"ms a step": _step_time(run)}
            results.setdefault(factor, {})[value] = (
                runner.score(run, found, runner.out / "graphs") | cost
            )
    plot_ablations(results, runner.out / "figure-8.png")
    rows = {f"{f}: {x:g}": means for f, sweep in results.items() for x, means in sweep.items()}
    return runner.keep("figure-8.md", table(rows, (*STEADINESS, "ssim", "ms a step")))


def normalised(runner: Runner) -> str:
    """SCTNet with CCPL, by the paper's style loss and by L_nor."""
    found, start = _art_cases(runner), runner.train("start", presets.reduced_start(), ART)
    arms = {
        "Means and deviations": ("sct-ccpl", SCTNetWeights()),
        "L_nor": ("sct-normalised", SCTNetWeights(style=0, normalised=100)),
    }
    rows = {}
    for label, (name, weights) in arms.items():
        run = runner.train(name, replace(presets.reduced(), weights=weights), ART, start)
        rows[label] = runner.score(run, found)
    return runner.keep("normalised.md", table(rows, (*STEADINESS, "ssim")))


def cut(runner: Runner) -> str:
    """CUT on horse2zebra, on pans across the test horses. Brackets hold the spread over seeds."""
    folders, start = ("horse2zebra/trainA", "horse2zebra/trainB"), None
    horses, zebras = (media_in(runner.find(f"horse2zebra/test{kind}")) for kind in "AB")
    base = cut_presets.cut() if runner.published else cut_presets.cut_reduced()
    if not runner.published:
        start = runner.train("cut-start", cut_presets.cut_reduced_start(), folders)
    side = base.side // 8 * 8
    pans = [_pan(horse, side, runner.out / "pans" / horse.stem) for horse in horses[:12]]
    found = cases(horses, zebras, Protocol(side)) + cases(pans, [], Protocol(every=5))
    columns, means, spreads = ("sifid", "lpips_1", "temporal_1", "ssim", "l2"), {}, {}
    for features, weight in CUT_ARMS:
        arm, scores = replace(base, ccpl_on=features, weights=CutWeights(ccpl=weight)), []
        for seed in CUT_SEEDS:
            name = f"cut-{features}-{weight:g}-{seed}"
            run = runner.train(name, replace(arm, seed=seed), folders, start)
            score = runner.score(run, found, runner.out / "cut-graphs")
            scores.append([score[column] for column in columns])
        label = f"CCPL {weight:g} on {features}" if weight else "CUT"
        means[label] = dict(zip(columns, np.mean(scores, 0), strict=True))
        spreads[label] = [f"±{x:.2g}" for x in np.std(scores, 0, ddof=1)]
    return runner.keep("cut.md", comparison_table(means, columns, spreads))


def _pair(runner: Runner, name: str, found: list[Case], **changes: Any) -> dict[str, Means]:
    start = None if runner.published else runner.train("start", presets.reduced_start(), ART)
    settings = replace(presets.sctnet() if runner.published else presets.reduced(), **changes)
    folders = ("photos", "photos") if settings.mode == "photo" else ART
    label, rows = NAMES[settings.transform], {}
    for row, folder, layers in ((label, name, 0), (f"{label} + CCPL", f"{name}-ccpl", 3)):
        run = runner.train(folder, replace(settings, ccpl_layers=layers), folders, start)
        rows[row] = runner.score(run, found)
    return rows


def _art_cases(runner: Runner) -> list[Case]:
    photos, paintings, clips = runner.find("eval/photos", "eval/paintings", "eval/videos")
    protocol = Protocol(512) if runner.published else Protocol(REDUCED_SIDE, frames=21, every=5)
    styles = media_in([paintings])
    moving = cases(media_in([clips], clips=True), styles[::3], protocol)
    return cases(media_in([photos]), styles, protocol) + moving


def _speeds(model: Path | None) -> Means:
    stylizer = Stylizer(scene(256, 256, 1), model=model, method="fast", stroke="native")
    calls = {f"{side} x {side}": partial(stylizer.paint, scene(side, side)) for side in SIDES}
    return {name: 1 / seconds(call, 5) for name, call in calls.items()}


def _step_time(run: Path) -> float:
    lines = [json.loads(line) for line in (run / "losses.jsonl").read_text().splitlines()]
    steps = np.diff([0, *(line["step"] for line in lines)])
    return float(np.median(1000 * np.array([line["seconds"] for line in lines]) / steps.clip(1)))


def _pan(picture: Path, side: int, folder: Path) -> Path:
    """A folder of frames that move across the picture, with their true flow."""
    whole = resize(flatten(read_picture(picture)), (side + PAN - 1, side + PAN - 1))[PAN // 2 :]
    flow = np.broadcast_to(np.array([-1, 0], "<f4"), (side, side, 2))
    folder.mkdir(parents=True, exist_ok=True)
    for i in range(PAN):
        Image.fromarray(whole[:side, i : i + side]).save(folder / f"{i:02d}.png")
        header = b"PIEH" + np.array([side, side], "<i4").tobytes()
        (folder / f"{i:02d}.flo").write_bytes(header + flow.tobytes())
    return folder
