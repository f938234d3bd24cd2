"""The published schedules, and the compact ones that made models/two-stage.

The first stage and the baselines are AdaIN, so `sctnet`'s recipe trains them.
"""

from dataclasses import replace
from typing import Any

from underpaint.lab.methods.hiding.channel import SAVED
from underpaint.lab.methods.hiding.recipe import decoding_fields
from underpaint.lab.methods.sctnet.presets import adain, reduced_start
from underpaint.lab.methods.sctnet.recipe import SCTNetSettings, SCTNetWeights
from underpaint.lab.methods.two_stage.recipe import TwoStageSettings, TwoStageWeights


def two_stage_1() -> SCTNetSettings:
    """The two-stage model's AdaIN, as published. --own-style 0 gives the plain baseline."""
    return replace(adain(), ccpl_layers=0, own_style=0.2)


def two_stage_2() -> TwoStageSettings:
    """Its hiding networks, as published, from `two-stage-1`."""
    return TwoStageSettings(**decoding_fields(two_stage_1()))


def adain_cycle() -> SCTNetSettings:
    """The baseline with cycle consistency, whose weight the paper does not give."""
    return replace(two_stage_1(), own_style=0, weights=SCTNetWeights(cycle=100))


def compact_adain() -> SCTNetSettings:
    """Both compact models' start, from `reduced-start`: AdaIN with identity mapping."""
    rates: dict[str, Any] = {"warmup": 30, "decay": 0.7, "floor": 0, "muon_rate": 0.005}
    weights = SCTNetWeights(style=4, identity=100)
    return replace(reduced_start(), steps=5000, seed=1, weights=weights, **rates)


def compact_two_stage() -> TwoStageSettings:
    """models/two-stage, from `compact-adain`."""
    weights = TwoStageWeights(image=1500, grain=25_000, reverse=15, serial=40)
    schedule = decoding_fields(compact_adain(), steps=9000, seed=2, muon_rate=0.008, adam_rate=1e-3)
    return TwoStageSettings(**schedule, local=True, channel=SAVED, weights=weights)
