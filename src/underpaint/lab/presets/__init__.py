"""The recipes by name, and the settings that `underpaint train` offers."""

from collections.abc import Callable
from typing import Any

import torch

from underpaint.lab.presets import compact, paper
from underpaint.lab.recipes.base import Recipe, Settings
from underpaint.lab.recipes.compact.recipe import CompactRecipe
from underpaint.lab.recipes.compact.settings import CompactSettings
from underpaint.lab.recipes.cut import CutRecipe, CutSettings
from underpaint.lab.recipes.paper import PaperRecipe, PaperSettings
from underpaint.lab.recipes.photo import PhotoRecipe, PhotoSettings

RECIPES: dict[type[Settings], Callable[[Any], Recipe]] = {
    CompactSettings: CompactRecipe,
    PhotoSettings: PhotoRecipe,
    PaperSettings: PaperRecipe,
    CutSettings: CutRecipe,
}

# Every function of these modules is a preset, and its docstring its line of help.
PRESETS: dict[str, Callable[[], Settings]] = {
    name.replace("_", "-"): preset
    for module in (compact, paper)
    for name, preset in vars(module).items()
    if getattr(preset, "__module__", None) == module.__name__
}


def build(settings: Settings) -> Recipe:
    """The recipe that these settings are for, with first weights that follow from their seed."""
    torch.manual_seed(settings.seed)
    return RECIPES[type(settings)](settings)


def from_stage(stage: dict[str, Any]) -> Settings:
    """The settings that a checkpoint recorded."""
    return {kind.RECIPE: kind for kind in RECIPES}[stage["recipe"]].from_stage(stage)
