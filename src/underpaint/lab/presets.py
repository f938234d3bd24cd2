"""The recipes by name, and the settings that `underpaint train` offers."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch

from underpaint.lab.recipes.base import Recipe, Settings
from underpaint.lab.recipes.compact.recipe import CompactRecipe
from underpaint.lab.recipes.compact.settings import CompactSettings, Weights

RECIPES: dict[type[Settings], Callable[[Any], Recipe]] = {CompactSettings: CompactRecipe}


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
    """Its last, from the fifth: the final balance. Also for training on from the shipped model."""
    weights = replace(art_5().weights, content=2.4, style=12, ccpl=2, gram=55)
    return replace(art_5(), steps=1000, seed=5, weights=weights, muon_rate=6e-4, adam_rate=1e-4)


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


PRESETS = {
    preset.__name__.replace("_", "-"): preset
    for preset in (art_1, art_2, art_3, art_4, art_5, art_6, tiny)
}


def build(settings: Settings) -> Recipe:
    """The recipe that these settings are for, with first weights that follow from their seed."""
    torch.manual_seed(settings.seed)
    return RECIPES[type(settings)](settings)


def from_stage(stage: dict[str, Any]) -> Settings:
    """The settings that a checkpoint recorded."""
    fields = dict(stage)
    kind = {kind.RECIPE: kind for kind in RECIPES}[fields.pop("recipe")]
    return kind.from_json(fields)
