"""Starting a compact SCTNet from the weights of one with other parts."""

import re

import torch
from torch import Tensor

from underpaint.lab.nets.compact import CompactSCTNet

Weights = dict[str, Tensor]
LEVELS = "up_fine.", "up_middle.", ""  # where the blocks are, in the order of `depths`


def fitted(network: CompactSCTNet, weights: Weights) -> Weights:
    """Grain and rounding may come or go, and each level may lose its last blocks."""
    own = network.state_dict()
    is_optional = re.compile(r"(grain|reaches)\.").match
    depths = tuple(
        sum(bool(re.fullmatch(rf"{level}blocks\.\d+\.first\.bias", name)) for name in weights)
        for level in LEVELS
    )
    if depths != network.depths:
        weights = _pruned(network, weights, depths)
    given = {name: x for name, x in weights.items() if name in own or not is_optional(name)}
    return {name: x for name, x in own.items() if is_optional(name)} | given


def _pruned(network: CompactSCTNet, weights: Weights, depths: tuple[int, ...]) -> Weights:
    """Without the lost blocks and their scales and shifts. It takes the donor's way for clips."""
    donor = CompactSCTNet(len(network.typical), network.widths, 1, 0, depths=depths)
    names = [name for name, module in donor.named_modules() if module in donor.films]
    modules, steered = dict(network.named_modules()), sum(donor.sizes)
    is_kept = torch.tensor([name in modules for name in names for _ in ("scale", "shift")])
    is_kept = is_kept.repeat_interleave(torch.tensor(donor.sizes))
    own = network.state_dict()
    kept = {name: x for name, x in weights.items() if name in own}
    for name in ("head.weight", "head.bias"):
        films, factor = weights[name][:steered], weights[name][steered:]
        if (calming := weights.get(f"grain.{name}")) is not None:
            films = films + calming[-steered:]
        kept[name] = torch.cat([films[is_kept], factor])
    return {name: x for name, x in kept.items() if not name.startswith(("grain.", "reaches."))}
