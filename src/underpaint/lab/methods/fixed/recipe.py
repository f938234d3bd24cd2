"""Training CUT's generator on one style, with perceptual losses."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.lab.data import Batch, Data
from underpaint.lab.losses.perceptual import gram_loss
from underpaint.lab.losses.vgg import PerceptualLoss
from underpaint.lab.methods.cut.network import Generator
from underpaint.lab.nets.vgg import VGG
from underpaint.lab.recipe import Losses, Recipe, trainable, weighted
from underpaint.lab.settings import PerceptualSettings


@dataclass(frozen=True)
class FixedWeights:
    """The weight of each loss."""

    content: float = 1.0
    style: float = 2.0
    gram: float = 30.0
    ccpl: float = 1.0


@dataclass(frozen=True)
class FixedSettings(PerceptualSettings):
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


class FixedRecipe(Recipe):
    """The style is one picture, or a folder of pictures of one look."""

    settings: FixedSettings

    def __init__(self, settings: FixedSettings) -> None:
        super().__init__()
        self.settings, self.network = settings, Generator(settings.width, settings.blocks)
        self.vgg, self.perceptual = VGG(settings.vgg).channels_last(), PerceptualLoss(settings)

    def prepare(self, data: Data) -> None:
        if self.settings.pretrained:
            self.vgg.load_imagenet()
        photos = map(data.content, range(min(self.settings.content_pool, 64)))
        self.perceptual.calibrate(self.vgg.mean_activations(photos))

    def optimisers(self) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adam(trainable(self), self.settings.adam_rate, fused=True)]

    def analyse_content(self, pixels: Tensor) -> Batch:
        return {"content": pixels} | self.perceptual.content_targets(self.vgg(pixels))

    def analyse_style(self, pixels: Tensor) -> Batch:
        return self.perceptual.style_targets(self.vgg(pixels))

    def stylize(self, batch: Batch) -> Tensor:
        return self.network(batch["content"])[0]

    def forward(self, batch: Batch) -> Losses:
        losses = self.perceptual(self.vgg(self.stylize(batch)), batch, gram_loss)
        return weighted(losses, self.settings.weights)
