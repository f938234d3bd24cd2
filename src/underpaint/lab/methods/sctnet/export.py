"""The graphs and manifest of a network that decodes VGG's features."""

from typing import Any

import torch
from torch import Tensor

from underpaint.lab.graphs import Call, content_graphs, fingerprint, style_graphs
from underpaint.lab.methods.sctnet.network import EncoderDecoder
from underpaint.lab.methods.sctnet.recipe import SCTNetRecipe
from underpaint.lab.nets.vgg import VGG, Features
from underpaint.models.manifest import PaintingManifest


def graphs(recipe: SCTNetRecipe) -> dict[str, Call]:
    return decoder_graphs(recipe.network, recipe.vgg)


def manifest(recipe: SCTNetRecipe) -> PaintingManifest:
    return PaintingManifest(**decoder_facts(recipe.network, recipe.vgg), mode=recipe.settings.mode)


def decoder_graphs(network: EncoderDecoder, vgg: VGG) -> dict[str, Call]:
    """A style's statistics are already its code, so the `describe` graph only copies them."""

    def encode(pixels: Tensor) -> Features:
        return vgg(pixels, network.layers[-1])

    found, code = style_graphs(lambda x, mask: network.describe(encode(x), mask), torch.clone)
    return found | content_graphs(
        lambda x, code, mask: network.survey(encode(x), code, mask),
        lambda x, conditioning: network.paint(encode(x), conditioning),
        code,
    )


def decoder_facts(network: EncoderDecoder, vgg: VGG) -> dict[str, Any]:
    transform, pixels = network.transform, torch.zeros(1, 3, 48, 48)
    weights = fingerprint(*vgg.parameters(), *transform.parameters())
    return {
        "encoder": f"{type(transform).__name__.lower()}-{weights}",
        "statistics": network.describe(vgg(pixels, network.layers[-1]), pixels[:, :1]).shape[1],
        "stride": network.stride,
        "margin": 10 * network.stride,
        "mixable": transform.MIXABLE,
    }
