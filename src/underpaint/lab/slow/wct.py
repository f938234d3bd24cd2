"""The whitening and colouring transform (Li et al., 2017), where a model's decoder starts."""

from pathlib import Path

import torch
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.lab.nets.methods.adain import AdaIN
from underpaint.lab.nets.methods.base import transform
from underpaint.lab.nets.statistics import mean_and_covariance
from underpaint.lab.presets import rebuild
from underpaint.lab.recipes.decoding import DecodingRecipe

FLOOR = 1e-2  # added to variances, so that noise in a flat picture is not amplified


def _power(covariance: Tensor, exponent: float) -> Tensor:
    variances, axes = torch.linalg.eigh(covariance.double())
    return ((axes * (variances.clamp_min(0) + FLOOR)[:, None] ** exponent) @ axes.mT).float()


def whiten_and_colour(content: Tensor, style: Tensor) -> Tensor:
    """The content's features (N, C, H, W), with the mean and covariance of the style's."""
    (mean, covariance), (new_mean, new_covariance) = map(mean_and_covariance, (content, style))
    matrix = _power(new_covariance, 0.5) @ _power(covariance, -0.5)
    return transform(matrix, content - mean[..., None, None]) + new_mean[..., None, None]


class Wct:
    def __init__(self, style: Tensor, model: Path) -> None:
        recipe = rebuild(model)
        if not isinstance(recipe, DecodingRecipe) or not isinstance(
            recipe.objective.network.method, AdaIN
        ):
            raise UnderpaintError(
                "wct needs the decoder of an AdaIN model, such as --model models/two-stage"
            )
        self.recipe, self.style = recipe, self._encode(recipe, style)

    @staticmethod
    def _encode(recipe: DecodingRecipe, pixels: Tensor) -> Tensor:
        return recipe.encode(pixels)[recipe.objective.network.layers[0]]

    @torch.no_grad()
    def __call__(self, photo: Tensor, painting: Tensor) -> Tensor:
        features = whiten_and_colour(self._encode(self.recipe, photo), self.style)
        return self.recipe.objective.network.decoder(features)
