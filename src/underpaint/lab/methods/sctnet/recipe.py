"""The CCPL paper's training (section 3.3), for SCTNet and the transforms it is compared with.

With AdaIN it also gives the steganography paper its first stage and its baselines.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor, nn

from underpaint.errors import UnderpaintError
from underpaint.lab.data import Batch, Data, Sample
from underpaint.lab.losses.perceptual import normalised_loss
from underpaint.lab.losses.vgg import PerceptualLoss
from underpaint.lab.methods.sctnet.decoding import (
    DecodingSettings,
    decoder_optimisers,
    encoder_for,
    prepare_encoder,
)
from underpaint.lab.methods.sctnet.network import EncoderDecoder
from underpaint.lab.methods.sctnet.transforms import TRANSFORMS
from underpaint.lab.nets.vgg import PHOTO_LAYERS, STYLE_LAYERS
from underpaint.lab.recipe import Losses, Recipe, trainable, weighted


@dataclass(frozen=True)
class SCTNetWeights:
    """The weight of each loss."""

    content: float = 1.0
    style: float = 10.0
    ccpl: float = 5.0
    normalised: float = 0.0
    """The style-aware normalised loss, L_nor, as a mean over layers."""
    identity: float = 0.0
    """The mean pixel error of a photo in its own style. It teaches a new decoder quickly."""
    cycle: float = 0.0
    """The same for a result painted back in its photo's style, which gets the other losses too."""


@dataclass(frozen=True)
class SCTNetSettings(DecodingSettings):
    RECIPE = "paper"

    transform: str = field(default="sct", metadata={"alias": "--method"})
    """What gives the content's features the style: sct, adain, sanet or linear."""
    mode: Literal["art", "photo"] = "art"
    """photo stops at relu3_1."""
    weights: SCTNetWeights = field(default_factory=SCTNetWeights)
    own_style: float = 0.0
    """The share of samples whose style is the photo itself: identity mapping."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.transform not in TRANSFORMS:
            raise UnderpaintError(
                f"{self.transform}: not a transform; choose from {', '.join(TRANSFORMS)}"
            )
        if not 0 <= self.own_style <= (self.crop == self.style_crop):
            raise UnderpaintError("own-style is from 0 to 1, and needs crop and style-crop equal")

    @property
    def layers(self) -> tuple[str, ...]:
        return PHOTO_LAYERS if self.mode == "photo" else STYLE_LAYERS


class SCTNetRecipe(Recipe):
    settings: SCTNetSettings
    network: EncoderDecoder

    def __init__(self, settings: SCTNetSettings) -> None:
        super().__init__()
        self.settings = settings
        self.network = EncoderDecoder(settings.transform, settings.layer, settings.narrow)
        self.vgg, self.perceptual = encoder_for(self.network, settings), PerceptualLoss(settings)

    @property
    def parts(self) -> dict[str, nn.Module]:
        return {"network": self.network, "vgg": self.vgg}

    def prepare(self, data: Data) -> None:
        prepare_encoder(self.vgg, self.settings, data)

    def optimisers(self) -> list[torch.optim.Optimizer]:
        return decoder_optimisers(self.network, trainable(self), self.settings)

    def analyse_content(self, pixels: Tensor) -> Batch:
        features = self.vgg(pixels)
        inputs = {f"content_{layer}": features[layer] for layer in self.network.layers}
        return {"content": pixels} | inputs | self.perceptual.content_targets(features)

    def analyse_style(self, pixels: Tensor) -> Batch:
        features = self.vgg(pixels)
        inputs = {f"style_{layer}": features[layer] for layer in self.network.layers}
        return inputs | self.perceptual.style_targets(features)

    def batch(self, samples: Sequence[Sample]) -> Batch:
        return self.batch_with_own_styles(samples, self.settings.own_style)

    def stylize(self, batch: Batch) -> Tensor:
        content, style = (
            {layer: batch[f"{kind}_{layer}"] for layer in self.network.layers}
            for kind in ("content", "style")
        )
        return self.network.survey(content, self.network.describe(style))[0]

    def forward(self, batch: Batch) -> Losses:
        result, weights = self.stylize(batch), self.settings.weights
        losses = self._compare(result, batch)
        if weights.cycle:
            back = self.analyse_content(result.detach()) | self.analyse_style(batch["content"])
            again = self._compare(restored := self.stylize(back), back)
            losses = {name: x + again[name] for name, x in losses.items()}
            losses["cycle"] = (restored - batch["content"]).abs()
        losses["normalised"] = losses.pop("gram")
        if weights.identity:
            own = {f"style_{layer}": batch[f"content_{layer}"] for layer in self.network.layers}
            losses["identity"] = (self.stylize(batch | own) - batch["content"]).abs()
        return weighted(losses, weights)

    def _compare(self, result: Tensor, batch: Batch) -> Losses:
        return self.perceptual(self.vgg(result, self.settings.layers[-1]), batch, normalised_loss)
