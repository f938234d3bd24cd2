"""The compact SCTNet for photographs: VGG to relu3_1, CCPL from relu1_1, photos as styles."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from PIL import Image
from torch import Tensor

from underpaint.lab.losses import photographic
from underpaint.lab.losses.pixels import range_loss
from underpaint.lab.nets import guided
from underpaint.lab.nets.photo import BANDS, PhotoSCTNet
from underpaint.lab.nets.vgg import PHOTO_LAYERS
from underpaint.lab.recipes.base import Batch, weighted
from underpaint.lab.recipes.compact.objective import SmallObjective
from underpaint.lab.recipes.compact.recipe import SmallRecipe
from underpaint.lab.recipes.compact.settings import SmallSettings
from underpaint.lab.variety import grade

OWN_STYLE = 0.05  # the share of photos that are their own reference, and so should not change


@dataclass(frozen=True)
class PhotoWeights:
    """The weight of each loss."""

    content: float = 0.3
    style: float = 4.0
    ccpl: float = 0.5
    gram: float = 70.0
    palette: float = 80.0
    colour: float = 320.0
    edges: float = 100.0
    gain: float = 12.0
    range: float = 3000.0


@dataclass(frozen=True)
class PhotoSettings(SmallSettings):
    RECIPE = "photo"

    weights: PhotoWeights = field(default_factory=PhotoWeights)
    rounds: int = 0
    """How often the colour match is corrected for what clipping does to it."""

    @property
    def layers(self) -> tuple[str, ...]:
        return PHOTO_LAYERS


class PhotoObjective(SmallObjective):
    def __init__(self, settings: PhotoSettings) -> None:
        super().__init__(settings, partial(PhotoSCTNet, rounds=settings.rounds))
        self.weights = settings.weights

    def analyse_style(self, pixels: Tensor) -> Batch:
        return super().analyse_style(pixels) | {"lab": photographic.lab_moments(pixels)}

    def stylize(self, batch: Batch) -> Tensor:
        return guided.apply(self.survey(batch)[0], batch["content"])

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        content, (maps, _) = batch["content"], self.survey(batch)
        unclamped = guided.apply(maps, content)
        result = unclamped.clamp(0, 1)
        losses = self.shared_losses(result, batch) | {
            "colour": photographic.colour_loss(result, batch["lab"]),
            "edges": photographic.edge_loss(result, content),
            "gain": photographic.gain_loss(maps),
            "range": range_loss(unclamped),
        }
        return weighted(losses, self.weights)


class PhotoRecipe(SmallRecipe):
    def __init__(self, settings: PhotoSettings) -> None:
        super().__init__(settings, PhotoObjective(settings))

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"mode": "photo", "maps": True, "boosts": len(BANDS)}

    def _pair(self, number: int, rng: np.random.Generator) -> Batch:
        pair = super()._pair(number, rng)
        if rng.random() < OWN_STYLE:
            return pair | self.objective.analyse_style(pair["content"])
        return pair

    def _style_picture(self, rng: np.random.Generator) -> Image.Image:
        return grade(super()._style_picture(rng), rng)

    def _finish(self, result: Tensor) -> Tensor:
        return result
