"""The recipes by name, and the settings that `underpaint train` offers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from underpaint.errors import blame
from underpaint.lab.checkpoint import read_parts
from underpaint.lab.presets import compact, hiding, paper
from underpaint.lab.recipes.base import Recipe, Settings
from underpaint.lab.recipes.compact.recipe import CompactRecipe
from underpaint.lab.recipes.compact.settings import CompactSettings
from underpaint.lab.recipes.cut import CutRecipe, CutSettings
from underpaint.lab.recipes.fixed import FixedRecipe, FixedSettings
from underpaint.lab.recipes.hiding.end_to_end import EndToEndRecipe, EndToEndSettings
from underpaint.lab.recipes.hiding.two_stage import TwoStageRecipe, TwoStageSettings
from underpaint.lab.recipes.paper import PaperRecipe, PaperSettings
from underpaint.lab.recipes.photo import PhotoRecipe, PhotoSettings
from underpaint.runtime.model import Card

RECIPES: dict[type[Settings], Callable[[Any], Recipe]] = {
    CompactSettings: CompactRecipe,
    PhotoSettings: PhotoRecipe,
    PaperSettings: PaperRecipe,
    CutSettings: CutRecipe,
    FixedSettings: FixedRecipe,
    TwoStageSettings: TwoStageRecipe,
    EndToEndSettings: EndToEndRecipe,
}

# Every public function of these modules is a preset, and its docstring its line of help.
PRESETS: dict[str, Callable[[], Settings]] = {
    name.replace("_", "-"): preset
    for module in (compact, paper, hiding)
    for name, preset in vars(module).items()
    if getattr(preset, "__module__", None) == module.__name__ and not name.startswith("_")
}


def build(settings: Settings) -> Recipe:
    """The recipe that these settings are for, with first weights that follow from their seed."""
    torch.manual_seed(settings.seed)
    return RECIPES[type(settings)](settings)


def from_stage(stage: dict[str, Any]) -> Settings:
    """The settings that a checkpoint recorded."""
    return {kind.RECIPE: kind for kind in RECIPES}[stage["recipe"]].from_stage(stage)


def rebuild(model: Path) -> Recipe:
    """A model folder's networks in torch."""
    with blame(model, "was not trained here, so only its graphs can run", IndexError, KeyError):
        stage = Card.read(model).training[-1]
        settings = from_stage({key: x for key, x in stage.items() if key != "steps_done"})
    recipe = build(settings)
    for name, weights in read_parts(model, recipe.parts).items():
        recipe.parts[name].load_state_dict(weights)
    return recipe.eval()
