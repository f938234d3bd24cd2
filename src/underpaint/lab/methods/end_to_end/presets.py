"""The published schedule, and the compact one that made models/end-to-end."""

from dataclasses import replace

from underpaint.lab.methods.end_to_end.recipe import EndToEndSettings, EndToEndWeights
from underpaint.lab.methods.hiding.channel import SAVED
from underpaint.lab.methods.hiding.recipe import decoding_fields
from underpaint.lab.methods.two_stage.presets import compact_adain, two_stage_1


def end_to_end() -> EndToEndSettings:
    """The end-to-end model as published."""
    return EndToEndSettings(**decoding_fields(two_stage_1(), steps=1_000_000, batch=4))


def compact_end_to_end() -> EndToEndSettings:
    """models/end-to-end, from `compact-adain`."""
    weights = EndToEndWeights(style=5, decrypt=5, inv=5, destyle=2, plain=300, range=200)
    weights = replace(weights, palette=150, grain=130_000, reverse=100, serial=150)
    schedule = decoding_fields(compact_adain(), steps=4800, seed=3, muon_rate=0.004, adam_rate=4e-4)
    return EndToEndSettings(**schedule, local=True, channel=SAVED, weights=weights)
