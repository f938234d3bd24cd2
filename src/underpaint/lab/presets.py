"""The recipes by name, and the settings that `underpaint train` offers."""

from collections.abc import Callable
from typing import Any

import torch

from underpaint.lab.recipes.base import Recipe, Settings
from underpaint.lab.recipes.compact.recipe import CompactRecipe
from underpaint.lab.recipes.compact.settings import CompactSettings

RECIPES: dict[type[Settings], Callable[[Any], Recipe]] = {CompactSettings: CompactRecipe}


def art() -> Settings:
    """The shipped artistic model, first stage: many small crops."""
    return CompactSettings(steps=12000, batch=4, decay=0.7)


def tiny() -> Settings:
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


PRESETS = {preset.__name__.replace("_", "-"): preset for preset in (art, tiny)}


def build(settings: Settings) -> Recipe:
    """The recipe that these settings are for, with first weights that follow from their seed."""
    torch.manual_seed(settings.seed)
    return RECIPES[type(settings)](settings)


def from_stage(stage: dict[str, Any]) -> Settings:
    """The settings that a checkpoint recorded."""
    fields = dict(stage)
    fields.pop("reduced_survey", None)  # TEMP
    kind = {kind.RECIPE: kind for kind in RECIPES}[fields.pop("recipe")]
    return kind.from_json(fields)
