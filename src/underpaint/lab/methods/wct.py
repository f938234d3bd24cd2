"""The whitening and colouring transform (Li et al., 2017), at the layer of a model's decoder."""

from pathlib import Path

import torch
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.lab.methods.hiding.recipe import HidingRecipe
from underpaint.lab.methods.sctnet.recipe import SCTNetRecipe
from underpaint.lab.methods.sctnet.transforms.adain import AdaIN
from underpaint.lab.methods.sctnet.transforms.base import mix_channels
from underpaint.lab.nets.statistics import mean_and_covariance
from underpaint.lab.registry import load_recipe

FLOOR = 1e-2  # added to variances, so that noise in a flat picture is not amplified


def _power(covariance: Tensor, exponent: float) -> Tensor:
    variances, axes = torch.linalg.eigh(covariance.double())
    return ((axes * (variances.clamp_min(0) + FLOOR)[:, None] ** exponent) @ axes.mT).float()


def whiten_and_colour(content: Tensor, style: Tensor) -> Tensor:
    """The content's features (N, C, H, W), with the mean and covariance of the style's."""
    (mean, covariance), (new_mean, new_covariance) = map(mean_and_covariance, (content, style))
    matrix = _power(new_covariance, 0.5) @ _power(covariance, -0.5)
    return mix_channels(matrix, content - mean[..., None, None]) + new_mean[..., None, None]


class Wct:
    """Paints with the VGG and decoder of an AdaIN model folder. Pictures are (1, 3, H, W)."""

    def __init__(self, style: Tensor, model: Path) -> None:
        recipe = load_recipe(model)
        if not isinstance(recipe, SCTNetRecipe | HidingRecipe) or not isinstance(
            recipe.network.transform, AdaIN
        ):
            raise UnderpaintError(
                "wct needs the decoder of an AdaIN model, such as --model models/two-stage"
            )
        self.vgg, self.network = recipe.vgg, recipe.network
        self.style = self._encode(style)

    @torch.no_grad()
    def __call__(self, photo: Tensor, painting: Tensor) -> Tensor:
        return self.network.decoder(whiten_and_colour(self._encode(photo), self.style))

    def _encode(self, pixels: Tensor) -> Tensor:
        (layer,) = self.network.layers
        return self.vgg(pixels, layer)[layer]
