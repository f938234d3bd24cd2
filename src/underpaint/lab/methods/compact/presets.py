"""The stages that made the shipped artistic model."""

from dataclasses import replace
from typing import Any

from underpaint.lab.methods.compact.settings import CompactSettings, Weights


def art_1() -> CompactSettings:
    """The shipped model's first stage: learn strokes, on small crops and with little restraint."""
    return CompactSettings(steps=3000, batch=4, decay=0, floor=1)


def art_2() -> CompactSettings:
    """Its second, from the first: win the photo back."""
    weights = Weights(content=1.6, style=14, ccpl=2, gram=50, palette=200, structure=25, shift=130)
    rates: dict[str, Any] = {"muon_rate": 0.006, "adam_rate": 5e-4, "floor": 17 / 22}
    return replace(art_1(), steps=2500, seed=1, warmup=20, decay=1, weights=weights, **rates)


def art_3() -> CompactSettings:
    """Its third, from the second: larger crops, matched colours and fewer halos."""
    return replace(
        art_2(),
        steps=5500,
        batch=2,
        seed=2,
        floor=13 / 24,
        muon_rate=0.004,
        adam_rate=3e-4,
        weights=replace(art_2().weights, content=2, shift=150, halo=250),
        crop=192,
        content_sides=(200, 448),
        content_pool=96,
        content_reuse=4,
        style_crop=224,
        style_pool=256,
        style_reuse=10,
        colour_match=0.9,
    )


def art_4() -> CompactSettings:
    """Its fourth, from the third: more texture for mild styles."""
    weights = Weights(
        content=1.4, style=11, ccpl=1.5, gram=90, palette=200, structure=20, halo=350, shift=200
    )
    rates: dict[str, Any] = {"muon_rate": 0.0025, "adam_rate": 2e-4, "floor": 11 / 16}
    return replace(art_3(), steps=2500, seed=3, weights=weights, **rates)


def art_5() -> CompactSettings:
    """Its fifth, from the fourth: steadier."""
    weights = replace(art_4().weights, content=1.3, style=13, gram=65, shift=320)
    rates: dict[str, Any] = {"muon_rate": 0.0018, "adam_rate": 1.5e-4, "floor": 0}
    return replace(art_4(), steps=5500, seed=4, weights=weights, **rates)


def art_6() -> CompactSettings:
    """Its sixth, from the fifth: more of the photo."""
    weights = replace(art_5().weights, content=2.4, style=12, ccpl=2, gram=55)
    return replace(art_5(), steps=1000, seed=5, weights=weights, muon_rate=6e-4, adam_rate=1e-4)


def art_7() -> CompactSettings:
    """Its seventh, from the sixth: grain for stills, and calmer paint for clips."""
    weights = Weights(
        content=1.8, style=12, ccpl=1.5, gram=80, palette=280, structure=16, halo=350, shift=450
    )
    rates: dict[str, Any] = {"muon_rate": 0.003, "adam_rate": 3e-4, "floor": 1}
    both: dict[str, Any] = {"weights": weights, "clip_weights": weights}
    return replace(art_6(), steps=2000, seed=6, stills=0.7, **both, **rates)


def art_8() -> CompactSettings:
    """Its eighth, from the seventh: revived filters, and less glow."""
    weights = replace(art_7().weights, content=2, palette=320, halo=220, glow=1400)
    both: dict[str, Any] = {"weights": weights, "clip_weights": weights}
    return replace(art_7(), steps=1500, seed=7, floor=0.9, revive=True, **both)


def art_9() -> CompactSettings:
    """Its ninth, from the eighth: clips move freely, and are painted in integers."""
    calm = replace(art_8().weights, content=1.3, gram=110, palette=250, structure=10, shift=600)
    clips: dict[str, Any] = {"clip_weights": calm, "motion": 2.5, "rounding": True, "stills": 0.6}
    rates: dict[str, Any] = {"muon_rate": 0.0025, "adam_rate": 3e-4, "floor": 0.875}
    return replace(art_8(), steps=1250, seed=8, revive=False, **clips, **rates)


def art_10() -> CompactSettings:
    """Its tenth, from the ninth: closer colours."""
    weights = replace(art_9().weights, content=2.2, structure=13, glow=1100)
    calm = replace(art_9().clip_weights, shift=500, glow=800, headroom=2)
    rates: dict[str, Any] = {"muon_rate": 0.0018, "adam_rate": 2.5e-4, "floor": 0.72}
    both: dict[str, Any] = {"weights": weights, "clip_weights": calm}
    return replace(art_9(), steps=3000, seed=9, colour_match=0.97, stills=0.65, **both, **rates)


def art_11() -> CompactSettings:
    """Its eleventh, from the tenth: the whole palette, and more of the photo."""
    weights = replace(art_10().weights, content=2.9, palette=0, tones=650, glow=1000, shift=400)
    calm = replace(art_10().clip_weights, content=1.1, gram=130, palette=0, tones=200, shift=750)
    rates: dict[str, Any] = {"muon_rate": 0.0013, "adam_rate": 2e-4, "floor": 0.755}
    both: dict[str, Any] = {"weights": weights, "clip_weights": calm}
    return replace(art_10(), steps=2250, seed=10, colour_match=0.99, **both, **rates)


def art_12() -> CompactSettings:
    """Its last, from the eleventh: the final balance. Also to train on from the shipped model."""
    weights = replace(art_11().weights, content=3.9, tones=850, shift=300)
    calm = replace(art_11().clip_weights, halo=600, glow=1400, shift=850)
    rates: dict[str, Any] = {"muon_rate": 9e-4, "adam_rate": 1.5e-4, "floor": 0}
    return replace(art_11(), steps=3000, seed=11, weights=weights, clip_weights=calm, **rates)


def clips_1() -> CompactSettings:
    """The shipped model for clips, from `art-12`: three blocks fewer, and no grain."""
    weights: dict[str, Any] = {"weights": art_12().clip_weights, "clip_weights": Weights()}
    rates: dict[str, Any] = {"muon_rate": 0.003, "adam_rate": 3.5e-4, "floor": 0.6}
    return replace(art_12(), steps=4000, seed=20, stills=0, depths=(1, 1, 1), **weights, **rates)


def clips_2() -> CompactSettings:
    """Its second, from the first: the relaxed EMD, and plain backdrops."""
    weights = replace(clips_1().weights, marks=60, light=30, lattice=10)
    rates: dict[str, Any] = {"muon_rate": 0.0016, "adam_rate": 2e-4, "floor": 0}
    return replace(clips_1(), steps=2000, seed=21, backdrops=0.04, weights=weights, **rates)


def art_ablation() -> CompactSettings:
    """For Figure 8, from the shipped model: the paper's CCPL, and no other loss that steadies."""
    weights = replace(art_6().weights, ccpl=6, structure=0, shift=0)
    rates: dict[str, Any] = {"muon_rate": 0.004, "adam_rate": 1e-3, "decay": 0.6}
    crops: dict[str, Any] = {"crop": 96, "style_crop": 128, "style_pool": 96, "content_reuse": 6}
    return replace(art_6(), steps=250, batch=4, weights=weights, **rates, **crops)


def tiny() -> CompactSettings:
    """Seconds, offline, with a random VGG: shows that the machinery works, and paints nonsense."""
    return CompactSettings(
        steps=4,
        batch=2,
        warmup=1,
        crop=32,
        content_sides=(32, 48),
        style_crop=32,
        style_sides=(32, 48),
        style_pool=4,
        content_pool=4,
        pretrained=False,
        widths=(4, 8, 8),
        hidden=8,
    )
