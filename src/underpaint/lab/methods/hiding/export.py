"""The graphs and manifest of a model that hides the photo in its painting."""

from collections.abc import Callable

from torch import Tensor

from underpaint.lab.graphs import Call, example_picture, fingerprint, to_bytes, to_floats
from underpaint.lab.methods.hiding.recipe import HidingRecipe
from underpaint.lab.methods.sctnet.export import decoder_facts, decoder_graphs
from underpaint.models.manifest import HidingManifest


def graphs(recipe: HidingRecipe) -> dict[str, Call]:
    """AdaIN's graphs, with `hide`, `decrypt`, `restore` and `restyle`."""
    network, side = recipe.network, recipe.settings.fixed_side

    def hide(pixels: Tensor, painting: Tensor, conditioning: Tensor) -> Tensor:
        feature = recipe.encode(to_floats(pixels))
        return to_bytes(network.hide(feature, to_floats(painting), conditioning))

    def decrypt(pixels: Tensor, weight: Tensor) -> Tensor:
        carrier = to_floats(pixels)
        return network.decrypt(carrier, network.invert(carrier), weight[:, None] / 255)

    def recover(pixels: Tensor, found: Tensor) -> Tensor:
        return network.recover(network.invert(to_floats(pixels)), found)

    def restore(pixels: Tensor, found: Tensor) -> Tensor:
        return to_bytes(network.restorer(recover(pixels, found)))

    def restyle(pixels: Tensor, found: Tensor, code: Tensor) -> Tensor:
        painting, conditioning = network.repaint(feature := recover(pixels, found), found, code)
        return to_bytes(network.hide(feature, painting.clamp(0, 1), conditioning))

    adain = decoder_graphs(network, recipe.vgg)
    code, given = (
        adain["survey"].example["code"],
        example_picture(side, side) if side else example_picture(),
    )
    pixels, found = {"pixels": given["pixels"]}, decrypt(**given)
    examples: dict[Callable[..., Tensor], dict[str, Tensor]] = {
        hide: pixels | {"painting": given["pixels"].flip(1), "conditioning": code.repeat(1, 2)},
        decrypt: given,
        restore: pixels | {"found": found},
        restyle: pixels | {"found": found, "code": code},
    }
    return adain | {f.__name__: Call(f, x, fixed=bool(side)) for f, x in examples.items()}


def manifest(recipe: HidingRecipe) -> HidingManifest:
    network, channel = recipe.network, recipe.settings.channel
    return HidingManifest(
        **decoder_facts(network, recipe.vgg) | {"margin": 16 * network.cell},
        key=fingerprint(*network.parameters()),
        any_painting=network.HIDES_IN_ANY_PAINTING,
        side=recipe.settings.fixed_side,
        robust=bool(channel.noise or channel.jpeg),
    )
