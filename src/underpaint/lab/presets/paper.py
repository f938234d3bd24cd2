"""The CCPL paper's schedules, and reduced ones that take minutes on a processor."""

from dataclasses import replace

from underpaint.lab.recipes.cut import CutSettings, CutWeights
from underpaint.lab.recipes.paper import PaperSettings, PaperWeights


def sctnet() -> PaperSettings:
    """The artistic SCTNet as published, for a GPU. --ccpl-layers 0 trains it without CCPL."""
    return PaperSettings(
        steps=160_000,
        batch=8,
        warmup=0,
        floor=1,
        clip=1e9,
        vgg="vgg19",
        crop=256,
        content_sides=(512, 512),
        style_sides=(512, 512),
        content_pool=1,
        content_reuse=1,
        style_pool=1,
        style_reuse=1,
    )


def sctnet_photo() -> PaperSettings:
    """The photorealistic SCTNet as published."""
    return replace(sctnet(), mode="photo")


def adain() -> PaperSettings:
    """AdaIN on SCTNet's schedule, with CCPL."""
    return replace(sctnet(), method="adain")


def sanet() -> PaperSettings:
    """SANet on SCTNet's schedule, with CCPL."""
    return replace(sctnet(), method="sanet")


def linear() -> PaperSettings:
    """Linear on SCTNet's schedule, with CCPL."""
    return replace(sctnet(), method="linear")


def reduced_start() -> PaperSettings:
    """`reduced`'s start: a decoder of half the width from relu3_1, by AdaIN without CCPL."""
    return PaperSettings(
        steps=2000,
        batch=4,
        method="adain",
        ccpl_layers=0,
        floor=0.4,
        narrow=2,
        shallow=True,
        weights=PaperWeights(identity=300),
        muon_rate=0.008,
        adam_rate=4e-4,
        slowing=0,
        crop=96,
        content_sides=(192, 288),
        content_pool=256,
        style_crop=128,
        style_sides=(224, 320),
        style_pool=256,
        style_reuse=12,
    )


def reduced() -> PaperSettings:
    """SCTNet, or another --method, with CCPL, from `reduced-start`."""
    start = replace(reduced_start(), warmup=30, decay=0.7, floor=0, muon_rate=0.005)
    return replace(start, steps=1400, seed=1, method="sct", ccpl_layers=3, weights=PaperWeights())


def cut() -> CutSettings:
    """CUT as published: 400 epochs of horse2zebra. --content is the source, --style the target."""
    return CutSettings(steps=400 * 1334, batch=1, warmup=0, clip=1e9)


def cut_ccpl() -> CutSettings:
    """The same with CCPL, whose weight the paper does not give."""
    return replace(cut(), weights=CutWeights(ccpl=0.5))


def cut_reduced_start() -> CutSettings:
    """A small CUT on small pictures, for `cut-reduced` to start from."""
    return CutSettings(
        steps=4000, batch=1, floor=1, adam_rate=4e-4, crop=96, side=136, width=24, blocks=4
    )


def cut_reduced() -> CutSettings:
    """Its second part. --weights.ccpl 0.5 adds CCPL."""
    return replace(cut_reduced_start(), steps=1500, seed=1, warmup=30, decay=0.8, floor=0)
