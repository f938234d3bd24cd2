"""The compact networks' graphs and manifest."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from underpaint.bench.timing import scene
from underpaint.lab.graphs import (
    Call,
    content_graphs,
    fingerprint,
    style_graphs,
    to_bytes,
    to_floats,
)
from underpaint.lab.methods.compact.base import ConditionedRecipe
from underpaint.lab.methods.compact.quantisation import IntegerOps
from underpaint.lab.methods.compact.recipe import CompactRecipe
from underpaint.lab.methods.compact.style_encoder import count_statistics, style_statistics
from underpaint.lab.nets.vgg import STYLE_LAYERS
from underpaint.models.manifest import PaintingManifest


def graphs(recipe: CompactRecipe) -> dict[str, Call]:
    """The four usual graphs, and `frame` in integers if the network was trained for that."""
    network, border = recipe.network, IntegerOps.BORDER
    found = conditioned_graphs(recipe, to_bytes, noise=network.grain is not None)
    if not network.ranges:
        return found

    def frame(pixels: Tensor, conditioning: Tensor) -> Tensor:
        rows = to_bytes(network.paint(pixels, conditioning, quantisation=IntegerOps)).flatten(2)
        return rows[:, border:-border, 3 * border : -3 * border].unflatten(2, (-1, 3))

    # On the usual example, white noise, one value rounded otherwise would change everything.
    pixels = torch.tensor(scene(96, 80))[None]
    statistics = found["measure"].function(pixels, found["measure"].example["weight"])
    assert isinstance(statistics, Tensor)
    _, conditioning = network.survey(to_floats(pixels), network.describe(statistics))
    example = {"pixels": pixels, "conditioning": conditioning}
    return found | {"frame": Call(frame, example, quantised=True)}


def manifest(recipe: CompactRecipe) -> PaintingManifest:
    return PaintingManifest(**conditioned_facts(recipe), noise=recipe.network.grain is not None)


def conditioned_graphs(
    recipe: ConditionedRecipe, finish: Callable[[Tensor], Tensor], noise: bool = False
) -> dict[str, Call]:
    network, vgg = recipe.network, recipe.vgg
    found, code = style_graphs(
        lambda pixels, mask: style_statistics(pixels, vgg(pixels).values(), mask), network.describe
    )
    return found | content_graphs(network.survey, network.paint, code, finish, noise)


def conditioned_facts(recipe: ConditionedRecipe) -> dict[str, Any]:
    """Both networks have the same style encoder, so a saved style serves both."""
    return {
        "encoder": f"{recipe.settings.vgg}-{fingerprint(next(recipe.vgg.parameters()))}",
        "statistics": count_statistics(STYLE_LAYERS),
        "stride": recipe.network.STRIDE,
        "margin": 64,
    }
