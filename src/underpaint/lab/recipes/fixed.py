"""A network with instance normalisation that learns one style (Ulyanov et al., 2016)."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.lab.losses.perceptual import gram_loss
from underpaint.lab.nets.cut import Generator
from underpaint.lab.nets.vgg import VGG
from underpaint.lab.recipes.base import Batch, Call, weighted
from underpaint.lab.recipes.graphs import content_calls
from underpaint.lab.recipes.pairs import PairObjective, PairRecipe, PairSettings


@dataclass(frozen=True)
class FixedWeights:
    """The weight of each loss."""

    content: float = 1.0
    style: float = 2.0
    gram: float = 30.0
    ccpl: float = 1.0


@dataclass(frozen=True)
class FixedSettings(PairSettings):
    RECIPE = "fixed"

    weights: FixedWeights = field(default_factory=FixedWeights)
    adam_rate: float = 2e-3
    width: int = 32
    """The channels of the first layer."""
    blocks: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.width, self.blocks) < 1:
            raise UnderpaintError("width and blocks must be at least 1")


class FixedObjective(PairObjective):
    network: Generator

    def __init__(self, settings: FixedSettings) -> None:
        super().__init__(settings, Generator(settings.width, settings.blocks), VGG(settings.vgg))
        self.settings = settings

    def optimisers(self) -> list[torch.optim.Optimizer]:
        learning = [p for p in self.parameters() if p.requires_grad]
        return [torch.optim.Adam(learning, self.settings.adam_rate, fused=True)]

    def analyse_style(self, pixels: Tensor) -> Batch:
        return self.targets(self.vgg(pixels))

    def stylize(self, batch: Batch) -> Tensor:
        return self.network(batch["content"])[0]

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        losses = self.compare(self.stylize(batch), batch, gram_loss)
        return weighted(losses, self.settings.weights)


class FixedRecipe(PairRecipe):
    """`style` is one picture, or a folder of pictures of one look."""

    objective: FixedObjective

    def __init__(self, settings: FixedSettings) -> None:
        super().__init__(settings, FixedObjective(settings))

    @property
    def parts(self) -> dict[str, torch.nn.Module]:
        return {"network": self.objective.network}

    def prepare(self) -> None:
        self._prepare_units(min(self.settings.content_pool, 64))

    def calls(self) -> dict[str, Call]:
        network = self.objective.network
        return content_calls(network.survey, network.paint, torch.zeros(1, 1))

    def facts(self) -> dict[str, Any]:
        return self.objective.network.facts()
