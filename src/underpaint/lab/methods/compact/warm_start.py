"""Starting a compact SCTNet from one with more blocks, or with other optional parts."""

import re

import torch

from underpaint.lab.data import Data
from underpaint.lab.methods.compact.layers import Down
from underpaint.lab.methods.compact.network import CompactSCTNet
from underpaint.lab.methods.compact.recipe import CompactRecipe
from underpaint.lab.recipe import Weights

LEVELS = "up_fine.", "up_middle.", ""  # where the blocks are, in the order of `depths`


def load_run(recipe: CompactRecipe, weights: Weights, data: Data) -> None:
    inside = "network."
    own = {key.removeprefix(inside): x for key, x in weights.items() if key.startswith(inside)}
    load_network(recipe, own)
    rest = {key: x for key, x in weights.items() if not key.startswith(inside)}
    recipe.load_state_dict(rest | recipe.network.state_dict(prefix=inside))


def load_network(recipe: CompactRecipe, weights: Weights) -> None:
    recipe.network.load_state_dict(fitted(recipe.network, weights))
    if recipe.settings.revive:
        for module in recipe.network.modules():
            if isinstance(module, Down):
                module.revive()


def fitted(network: CompactSCTNet, weights: Weights) -> Weights:
    """The weights, made to fit: grain and ranges may come or go, and last blocks are pruned."""
    own = network.state_dict()
    is_optional = re.compile(r"(grain|ranges)\.").match
    depths = tuple(
        sum(bool(re.fullmatch(rf"{level}blocks\.\d+\.first\.bias", name)) for name in weights)
        for level in LEVELS
    )
    if depths != network.depths:
        weights = _pruned(network, weights, depths)
    given = {name: x for name, x in weights.items() if name in own or not is_optional(name)}
    return {name: x for name, x in own.items() if is_optional(name)} | given


def _pruned(network: CompactSCTNet, weights: Weights, depths: tuple[int, ...]) -> Weights:
    """Drop the lost blocks and their FiLM values, and fold in the donor's offsets for clips."""
    donor = CompactSCTNet(len(network.typical), network.widths, 1, 0, depths=depths)
    names = [name for name, module in donor.named_modules() if module in donor.films]
    modules, film_count = dict(network.named_modules()), sum(donor.sizes)
    is_kept = torch.tensor([name in modules for name in names for _ in ("scale", "shift")])
    is_kept = is_kept.repeat_interleave(torch.tensor(donor.sizes))
    own = network.state_dict()
    kept = {name: x for name, x in weights.items() if name in own}
    for name in ("head.weight", "head.bias"):
        films, factor = weights[name][:film_count], weights[name][film_count:]
        if (clip_offset := weights.get(f"grain.{name}")) is not None:
            films = films + clip_offset[-film_count:]
        kept[name] = torch.cat([films[is_kept], factor])
    return {name: x for name, x in kept.items() if not name.startswith(("grain.", "ranges."))}
