"""CUT's published schedule, and a reduced one that takes minutes on a CPU."""

from dataclasses import replace

from underpaint.lab.methods.cut.recipe import CutSettings, CutWeights


def cut() -> CutSettings:
    """CUT as published: 400 epochs of horse2zebra. --content is the source, --style the target."""
    return CutSettings(steps=400 * 1334, batch=1, warmup=0, clip=1e9)


def cut_ccpl() -> CutSettings:
    """The same with CCPL, whose weight the paper does not give."""
    return replace(cut(), weights=CutWeights(ccpl=0.5))


def cut_reduced_start() -> CutSettings:
    """A small CUT on small pictures, for `cut-reduced` to start from."""
    return CutSettings(
        steps=6000, batch=1, floor=1, adam_rate=4e-4, crop=96, side=136, width=24, blocks=4
    )


def cut_reduced() -> CutSettings:
    """Its second part. --weights.ccpl 0.5 adds CCPL."""
    return replace(cut_reduced_start(), steps=700, seed=1, warmup=30, decay=0.8, floor=0)
