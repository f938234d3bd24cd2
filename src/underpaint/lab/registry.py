"""The methods and their presets by name, and the way from stored settings back to a recipe."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from underpaint.errors import blame
from underpaint.lab.checkpoint import read_parts, read_stages
from underpaint.lab.graphs import Call
from underpaint.lab.methods import compact, cut, end_to_end, fixed, photo, sctnet, two_stage
from underpaint.lab.recipe import Method, Recipe
from underpaint.lab.settings import Settings, Stage

METHODS: dict[str, Method[Any]] = {
    package.METHOD.settings.RECIPE: package.METHOD
    for package in (compact, photo, sctnet, cut, two_stage, end_to_end, fixed)
}

PRESETS: dict[str, Callable[[], Settings]] = {
    name.replace("_", "-"): preset
    for method in METHODS.values()
    for name, preset in vars(method.presets).items()
    if getattr(preset, "__module__", None) == method.presets.__name__ and name[0] != "_"
}


def method_of(settings: Settings) -> Method[Any]:
    return METHODS[settings.RECIPE]


def build(settings: Settings) -> Recipe:
    """The recipe for these settings, with first weights that follow from their seed."""
    torch.manual_seed(settings.seed)
    return method_of(settings).recipe(settings)


def from_stage(stage: Stage) -> Settings:
    """The settings that a checkpoint or a model folder recorded."""
    return METHODS[stage["recipe"]].settings.from_stage(stage)


def load_recipe(model: Path) -> Recipe:
    """A model folder's networks in torch, in evaluation mode."""
    with blame(model, "was not trained here, so only its graphs can run", IndexError, KeyError):
        settings = from_stage(read_stages(model)[-1])
    recipe = build(settings)
    for name, weights in read_parts(model, recipe.parts).items():
        recipe.parts[name].load_state_dict(weights)
    return recipe.eval()


def load_graphs(model: Path, device: str) -> dict[str, Call]:
    """The functions that a model folder's graphs were traced from, with weights on `device`."""
    recipe = load_recipe(model)
    graphs = method_of(recipe.settings).graphs(recipe)
    recipe.to(device)
    return graphs
