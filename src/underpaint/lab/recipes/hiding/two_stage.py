"""The two-stage model's second stage. Its first is AdaIN, trained by the paper recipe."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from underpaint.lab.losses.perceptual import content_loss
from underpaint.lab.nets.hiding.base import stored
from underpaint.lab.nets.hiding.two_stage import Discriminator, TwoStage
from underpaint.lab.recipes.base import Batch, Objective, frozen, weighted
from underpaint.lab.recipes.hiding.base import (
    HidingObjective,
    HidingRecipe,
    HidingSettings,
    HidingWeights,
)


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


def relativistic_loss(higher: Tensor, lower: Tensor) -> Tensor:
    """Least squares, each score against the other kind's mean (Jolicoeur-Martineau, 2019)."""
    return (higher - lower.mean() - 1).square().mean() + (lower - higher.mean() + 1).square().mean()


class Judging(Objective):
    """`latest` holds the paintings, then the carriers, of the step."""

    def __init__(self, settings: TwoStageSettings) -> None:
        super().__init__()
        self.network, self.rate = Discriminator(settings.narrow), settings.adam_rate
        self.latest = torch.empty(0)

    def optimisers(self) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adam(self.parameters(), self.rate, betas=(0.5, 0.999), fused=True)]

    def fool(self, cover: Tensor, carrier: Tensor) -> Tensor:
        self.latest = (both := torch.cat([cover, carrier])).detach()
        real, fake = frozen(self.network, both).float().chunk(2)
        return relativistic_loss(fake, real)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return {"discriminator": relativistic_loss(*self.network(self.latest).float().chunk(2))}


class TwoStageObjective(HidingObjective):
    def __init__(self, settings: TwoStageSettings, judging: Judging | None) -> None:
        super().__init__(settings, TwoStage(settings.layer, settings.narrow, settings.local))
        self.fool = judging.fool if judging else None

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        painting, brush = self.survey(batch)
        cover = stored(painting) if self.settings.channel.rounding else painting.clamp(0, 1)
        carrier = self.network.hide(batch["feature"], cover, brush)
        message, found, _ = self.read(self.settings.channel(carrier))
        losses = self.ends(batch, cover, carrier, message, found) | {
            "image": (carrier - cover).square(),
            "message": content_loss(message, batch["feature"]),
        }
        if self.fool:
            losses["adversary"] = self.fool(cover, carrier)
        return weighted(losses, self.settings.weights)


class TwoStageRecipe(HidingRecipe):
    def __init__(self, settings: TwoStageSettings) -> None:
        judging = Judging(settings) if settings.weights.adversary else None
        super().__init__(settings, TwoStageObjective(settings, judging))
        self.judging = judging

    @property
    def needs_start(self) -> bool:
        return self.settings.pretrained

    @property
    def objectives(self) -> list[Objective]:
        return [self.objective, self.judging] if self.judging else [self.objective]

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"any_painting": True}
