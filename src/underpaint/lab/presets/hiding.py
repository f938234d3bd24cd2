"""The steganography paper's schedules, and the compact ones that made the models in models/."""

from dataclasses import fields, replace
from typing import Any

from underpaint.lab.presets import paper
from underpaint.lab.recipes.decoding import DecodingSettings
from underpaint.lab.recipes.fixed import FixedSettings
from underpaint.lab.recipes.hiding.channel import Channel
from underpaint.lab.recipes.hiding.end_to_end import EndToEndSettings, EndToEndWeights
from underpaint.lab.recipes.hiding.two_stage import TwoStageSettings, TwoStageWeights
from underpaint.lab.recipes.paper import PaperSettings, PaperWeights

SAVED = Channel(rounding=True, jpeg=75, jpeg_share=0.1)


def _as(first: PaperSettings, **changes: Any) -> dict[str, Any]:
    """The data, schedule and decoder of a first stage."""
    return {field.name: getattr(first, field.name) for field in fields(DecodingSettings)} | changes


def two_stage_1() -> PaperSettings:
    """The two-stage model's AdaIN, as published. --own-style 0 gives the plain baseline."""
    return replace(paper.adain(), ccpl_layers=0, own_style=0.2)


def two_stage_2() -> TwoStageSettings:
    """Its hiding networks, as published, from `two-stage-1`."""
    return TwoStageSettings(**_as(two_stage_1()))


def end_to_end() -> EndToEndSettings:
    """The end-to-end model as published."""
    return EndToEndSettings(**_as(two_stage_1(), steps=1_000_000, batch=4))


def adain_cycle() -> PaperSettings:
    """The baseline with cycle consistency, whose weight the paper does not give."""
    return replace(two_stage_1(), own_style=0, weights=PaperWeights(cycle=100))


def compact_adain() -> PaperSettings:
    """Both compact models' start, from `reduced-start`: AdaIN with identity mapping."""
    rates: dict[str, Any] = {"warmup": 30, "decay": 0.7, "floor": 0, "muon_rate": 0.005}
    weights = PaperWeights(style=4, identity=100)
    return replace(paper.reduced_start(), steps=5000, seed=1, weights=weights, **rates)


def compact_two_stage() -> TwoStageSettings:
    """models/two-stage, from `compact-adain`."""
    weights = TwoStageWeights(image=1500, grain=25_000, reverse=15, serial=40)
    schedule = _as(compact_adain(), steps=9000, seed=2, muon_rate=0.008, adam_rate=1e-3)
    return TwoStageSettings(**schedule, local=True, channel=SAVED, weights=weights)


def compact_end_to_end() -> EndToEndSettings:
    """models/end-to-end, from `compact-adain`."""
    weights = EndToEndWeights(style=5, decrypt=5, inv=5, destyle=2, plain=300, range=200)
    weights = replace(weights, palette=150, grain=130_000, reverse=100, serial=150)
    schedule = _as(compact_adain(), steps=4800, seed=3, muon_rate=0.004, adam_rate=4e-4)
    return EndToEndSettings(**schedule, local=True, channel=SAVED, weights=weights)


def fixed_style() -> FixedSettings:
    """A small instance-norm network for the one picture that --style names."""
    crops: dict[str, Any] = {"crop": 96, "style_crop": 192, "style_sides": (256, 256)}
    return FixedSettings(steps=600, batch=4, warmup=20, style_pool=8, width=16, blocks=3, **crops)
