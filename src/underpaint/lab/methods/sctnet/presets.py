"""The CCPL paper's schedules, and reduced ones that take minutes on a CPU."""

from dataclasses import replace

from underpaint.lab.methods.sctnet.recipe import SCTNetSettings, SCTNetWeights


def sctnet() -> SCTNetSettings:
    """The artistic SCTNet as published, for a GPU. --ccpl-layers 0 trains it without CCPL."""
    return SCTNetSettings(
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


def sctnet_photo() -> SCTNetSettings:
    """The photorealistic SCTNet as published."""
    return replace(sctnet(), mode="photo")


def adain() -> SCTNetSettings:
    """AdaIN on SCTNet's schedule, with CCPL."""
    return replace(sctnet(), transform="adain")


def sanet() -> SCTNetSettings:
    """SANet on SCTNet's schedule, with CCPL."""
    return replace(sctnet(), transform="sanet")


def linear() -> SCTNetSettings:
    """Linear on SCTNet's schedule, with CCPL."""
    return replace(sctnet(), transform="linear")


def reduced_start() -> SCTNetSettings:
    """`reduced`'s start: a decoder of half the width from relu3_1, by AdaIN without CCPL."""
    return SCTNetSettings(
        steps=2000,
        batch=4,
        transform="adain",
        ccpl_layers=0,
        floor=0.4,
        narrow=2,
        shallow=True,
        weights=SCTNetWeights(identity=300),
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


def reduced() -> SCTNetSettings:
    """SCTNet, or another --transform, with CCPL, from `reduced-start`."""
    start = replace(reduced_start(), warmup=30, decay=0.7, floor=0, muon_rate=0.005)
    return replace(
        start, steps=1400, seed=1, transform="sct", ccpl_layers=3, weights=SCTNetWeights()
    )
