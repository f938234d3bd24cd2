"""Settings of each recipe that train in a second, offline. As a script: all in two processes."""

import sys
from dataclasses import replace
from pathlib import Path

from safetensors.torch import save_file
from samples import EXAMPLES

from underpaint.lab.loop import Run
from underpaint.lab.machine import Machine
from underpaint.lab.methods.cut.recipe import CutWeights
from underpaint.lab.methods.hiding.channel import Channel
from underpaint.lab.methods.sctnet.recipe import SCTNetWeights
from underpaint.lab.registry import PRESETS

SHORT = {"steps": 4, "batch": 2, "warmup": 1, "crop": 32}
SMALL = SHORT | {
    "crop": 48,
    "style_crop": 48,
    "content_pool": 2,
    "style_pool": 2,
    "pretrained": False,
}
PAPER = replace(
    PRESETS["reduced"](), narrow=16, weights=SCTNetWeights(normalised=10, identity=1), **SMALL
)
LOCAL = SMALL | {"narrow": 16, "channel": Channel(rounding=True)}
# The published networks have batch norm, which needs two samples in each process.
PUBLISHED = SMALL | {"batch": 4, "narrow": 16, "vgg": "vgg16", "shallow": True}
TWO_STAGE = PRESETS["two-stage-2"]()
TINY = {
    "compact": PRESETS["tiny"](),
    "grain": replace(PRESETS["tiny"](), stills=0.5, motion=2, rounding=True),
    "photo": replace(PRESETS["photo-2"](), widths=(4, 8, 8), hidden=8, **SMALL),
    "sct": replace(PAPER, shallow=False),
    "sct-photo": replace(PAPER, mode="photo", muon_rate=0),
    "adain": replace(PAPER, transform="adain", ccpl_layers=0),
    "sanet": replace(PAPER, transform="sanet", muon_rate=0, adam_rate=2e-5),
    "linear": replace(PAPER, transform="linear", muon_rate=0),
    "cut": replace(
        PRESETS["cut"](), width=4, blocks=2, side=40, weights=CutWeights(ccpl=1), **SHORT
    ),
    "adain-cycle": replace(PAPER, transform="adain", own_style=0.5, weights=SCTNetWeights(cycle=1)),
    "fixed": replace(PRESETS["fixed-style"](), width=4, blocks=1, **SMALL),
    "two-stage": replace(PRESETS["compact-two-stage"](), **LOCAL),
    "end-to-end": replace(PRESETS["compact-end-to-end"](), **LOCAL),
    "two-stage-published": replace(
        TWO_STAGE, weights=replace(TWO_STAGE.weights, adversary=1), **PUBLISHED | {"crop": 128}
    ),
    "end-to-end-published": replace(
        PRESETS["end-to-end"](), **PUBLISHED | {"crop": 144, "steps": 4}
    ),
}


def run(settings, folder, start=None, **machine):
    machine = {"accelerator": "cpu", "precision": "32-true", "save_every": 4} | machine
    return Run(settings, EXAMPLES, EXAMPLES, Path(folder), Machine(**machine), start)


if __name__ == "__main__":
    for name, settings in TINY.items():
        shared = run(settings, Path(sys.argv[1], name), devices=2)
        shared.train()
        learned = {k: p.detach() for k, p in shared.recipe.named_parameters() if p.requires_grad}
        save_file(learned, shared.folder.parent / f"{name}-{shared.fabric.global_rank}.safetensors")
