"""The CCPL paper's training (section 3.3), for SCTNet and the methods that it is compared with.

With AdaIN it also gives the steganography paper its first stage and its baselines.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.lab.losses.perceptual import normalised_loss
from underpaint.lab.nets.methods import METHODS
from underpaint.lab.nets.transfer import Transfer
from underpaint.lab.nets.vgg import PHOTO_LAYERS, STYLE_LAYERS
from underpaint.lab.recipes.base import Batch, weighted
from underpaint.lab.recipes.decoding import DecodingObjective, DecodingRecipe, DecodingSettings


@dataclass(frozen=True)
class PaperWeights:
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
class PaperSettings(DecodingSettings):
    RECIPE = "paper"

    method: str = "sct"
    """sct, adain, sanet or linear."""
    mode: Literal["art", "photo"] = "art"
    """photo stops at relu3_1."""
    weights: PaperWeights = field(default_factory=PaperWeights)
    own_style: float = 0.0
    """The share of samples whose style is the photo itself: identity mapping."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method not in METHODS:
            raise UnderpaintError(f"{self.method}: not a method; choose from {', '.join(METHODS)}")
        if not 0 <= self.own_style <= (self.crop == self.style_crop):
            raise UnderpaintError("own-style is from 0 to 1, and needs crop and style-crop equal")

    @property
    def layers(self) -> tuple[str, ...]:
        return PHOTO_LAYERS if self.mode == "photo" else STYLE_LAYERS


class PaperObjective(DecodingObjective):
    settings: PaperSettings

    def __init__(self, settings: PaperSettings) -> None:
        super().__init__(settings, Transfer(settings.method, settings.layer, settings.narrow))

    def analyse_style(self, pixels: Tensor) -> Batch:
        features = self.vgg(pixels)
        return self.targets(features) | {f"style_{n}": features[n] for n in self.network.layers}

    def stylize(self, batch: Batch) -> Tensor:
        content, style = (
            {name: batch[f"{kind}_{name}"] for name in self.network.layers}
            for kind in ("content", "style")
        )
        return self.network.survey(content, self.network.describe(style))[0]

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        result, weights = self.stylize(batch), self.settings.weights
        losses = self.compare(result, batch, normalised_loss)
        if weights.cycle:
            back = self.analyse_content(result.detach()) | self.analyse_style(batch["content"])
            again = self.compare(restored := self.stylize(back), back, normalised_loss)
            losses = {name: x + again[name] for name, x in losses.items()}
            losses["cycle"] = (restored - batch["content"]).abs()
        losses["normalised"] = losses.pop("gram")
        if weights.identity:
            own = {f"style_{name}": batch[f"content_{name}"] for name in self.network.layers}
            losses["identity"] = (self.stylize(batch | own) - batch["content"]).abs()
        return weighted(losses, weights)


class PaperRecipe(DecodingRecipe):
    settings: PaperSettings

    def __init__(self, settings: PaperSettings) -> None:
        super().__init__(settings, PaperObjective(settings))

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"mode": self.settings.mode}

    def _pair(self, number: int, rng: np.random.Generator) -> Batch:
        pair = super()._pair(number, rng)
        if rng.random() < self.settings.own_style:
            pair |= self.objective.analyse_style(pair["content"])
        return pair
