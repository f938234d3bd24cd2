"""The two-stage model's second stage. Its first is AdaIN, which `sctnet` trains."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from underpaint.lab.data import Batch
from underpaint.lab.losses.perceptual import content_loss
from underpaint.lab.methods.hiding.network import to_8_bits
from underpaint.lab.methods.hiding.recipe import HidingRecipe, HidingSettings, HidingWeights
from underpaint.lab.methods.two_stage.network import Discriminator, TwoStage
from underpaint.lab.recipe import Adversary, Losses, weighted


@dataclass(frozen=True)
class TwoStageWeights(HidingWeights):
    """The weight of each loss."""

    image: float = 50.0
    message: float = 1.0
    adversary: float = 0.0
    """Above 0, a discriminator learns to tell carriers from paintings."""


@dataclass(frozen=True)
class TwoStageSettings(HidingSettings):
    RECIPE = "two-stage"

    weights: TwoStageWeights = field(default_factory=TwoStageWeights)

    @property
    def needs_start(self) -> bool:
        return self.pretrained


def relativistic_loss(higher: Tensor, lower: Tensor) -> Tensor:
    """Least squares, each score against the other kind's mean (Jolicoeur-Martineau, 2019)."""
    return (higher - lower.mean() - 1).square().mean() + (lower - higher.mean() + 1).square().mean()


class TwoStageRecipe(HidingRecipe):
    def __init__(self, settings: TwoStageSettings) -> None:
        discriminators = [Discriminator(settings.narrow)] if settings.weights.adversary else []
        super().__init__(settings, TwoStage(settings.layer, settings.narrow, settings.local))
        self.adversaries = tuple(
            Adversary(network, relativistic_loss, settings.adam_rate) for network in discriminators
        )

    def forward(self, batch: Batch) -> Losses:
        painting, conditioning = self.paint(batch)
        cover = to_8_bits(painting) if self.settings.channel.rounding else painting.clamp(0, 1)
        carrier = self.network.hide(batch["feature"], cover, conditioning)
        message, found, _ = self.network.read(self.settings.channel(carrier))
        losses = self.pixel_losses(batch, cover, carrier, message, found) | {
            "image": (carrier - cover).square(),
            "message": content_loss(message, batch["feature"]),
        }
        for adversary in self.adversaries:
            adversary.show(cover, carrier)
            real, fake = adversary.score(torch.cat([cover, carrier])).chunk(2)
            losses["adversary"] = relativistic_loss(fake, real)
        return weighted(losses, self.settings.weights)
