"""From the three checkpoint files of the CCPL authors' code to a model folder."""

from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn

from underpaint.errors import blame
from underpaint.lab.export import write_model
from underpaint.lab.methods.sctnet.presets import sctnet, sctnet_photo
from underpaint.lab.methods.sctnet.recipe import SCTNetRecipe
from underpaint.lab.nets.torch_files import read_state_dict
from underpaint.lab.nets.vgg import VGG
from underpaint.lab.recipe import Weights

# Where the convolutions stand in their nn.Sequential modules. VGG's follow a 1 x 1 one at 0.
VGG_PLACES = (2, 5, 9, 12, 16, 19, 22, 25, 29)
DECODER_PLACES = (1, 5, 8, 11, 14, 18, 21, 25, 28)
MISFIT = (KeyError, RuntimeError)


def import_ccpl(vgg: Path, sct: Path, decoder: Path, folder: Path) -> dict[str, float]:
    """Write a model folder, in the mode that the SCT file is for. Gives what `write_model` does."""
    files = {path: read_state_dict(path) for path in (vgg, sct, decoder)}
    recipe = SCTNetRecipe(sctnet() if "cnet.4.weight" in files[sct] else sctnet_photo())
    network = recipe.network
    with torch.no_grad():
        with blame(sct, "not the SCT module of SCTNet", *MISFIT):
            renamed = {key.replace("uncompress", "restore"): x for key, x in files[sct].items()}
            network.transform.load_state_dict(renamed)
        with blame(decoder, "not the decoder of SCTNet", *MISFIT):
            # A photo checkpoint also holds the artistic decoder's first three, untrained.
            places = DECODER_PLACES[-len(network.decoder) :]
            _fill(network.decoder.values(), files[decoder], places)
        with blame(vgg, "not the normalised VGG-19", *MISFIT):
            _fill(recipe.vgg.convs.values(), files[vgg], VGG_PLACES)
            _fold_input(recipe.vgg, files[vgg]["0.weight"], files[vgg]["0.bias"])
    return write_model(recipe, [{"recipe": "imported from the CCPL authors' format"}], folder)


def _fill(convs: Iterable[nn.Module], weights: Weights, places: Iterable[int]) -> None:
    for conv, place in zip(convs, places, strict=False):
        conv.load_state_dict({name: weights[f"{place}.{name}"] for name in ("weight", "bias")})


def _fold_input(vgg: VGG, matrix: Tensor, offset: Tensor) -> None:
    """Merge their colour map into the first convolution; exact, because padding reflects."""
    first, matrix = dict(vgg.convs["relu1_1"].named_parameters()), matrix.reshape(3, 3)
    first["bias"].add_(first["weight"].sum((2, 3)) @ (matrix @ vgg.mean.flatten() + offset))
    first["weight"].copy_(torch.einsum("oiyx,ij->ojyx", first["weight"], matrix) * vgg.deviation)
