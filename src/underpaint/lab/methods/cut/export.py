"""The graphs and manifest of a generator, which takes no style."""

import torch

from underpaint.lab.graphs import Call, content_graphs
from underpaint.lab.methods.cut.network import Generator
from underpaint.lab.recipe import Recipe
from underpaint.models.manifest import TranslationManifest


def graphs(recipe: Recipe) -> dict[str, Call]:
    network = recipe.network
    assert isinstance(network, Generator)
    return content_graphs(network.survey, network.paint, torch.zeros(1, 1))


def manifest(recipe: Recipe) -> TranslationManifest:
    network = recipe.network
    assert isinstance(network, Generator)
    return TranslationManifest(stride=network.STRIDE, margin=8 * len(network.first) + 24)
