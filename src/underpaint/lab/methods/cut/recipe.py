"""Training CUT: a least-squares GAN with PatchNCE, and CCPL as an option."""

from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.lab.data import Batch, Cropping, Data, Sampling
from underpaint.lab.losses.ccpl import CCPL
from underpaint.lab.losses.patch_nce import PatchNCE
from underpaint.lab.methods.cut.network import Discriminator, Generator
from underpaint.lab.nets.vgg import STYLE_LAYERS, VGG, width
from underpaint.lab.recipe import Adversary, Losses, Recipe, gan_adam, weighted
from underpaint.lab.settings import Settings

type Encoder = Literal["generator", "vgg"]

VGG_LAYERS = STYLE_LAYERS[1:]  # as for the CCPL paper's own network


@dataclass(frozen=True)
class CutWeights:
    """The weight of each of the generator's losses."""

    adversary: float = 1.0
    nce: float = 1.0
    """PatchNCE, as the mean over a source picture and one of the target kind."""
    ccpl: float = 0.0


@dataclass(frozen=True)
class CutSettings(Settings):
    RECIPE = "cut"

    weights: CutWeights = field(default_factory=CutWeights)
    ccpl_on: Encoder = "generator"
    """Whose features CCPL compares: the three deepest that PatchNCE reads, or a frozen VGG-16's."""
    adam_rate: float = 2e-4
    crop: int = 256
    """The side of a crop, a multiple of 4."""
    side: int = 286
    """Pictures are scaled to this short side before cropping."""
    width: int = 64
    """The channels of the generator's and the discriminator's first layers."""
    blocks: int = 9
    patches: int = 256
    """Places that PatchNCE draws in each layer."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.crop % 4 or self.crop < 32 or self.blocks < 2 or min(self.width, self.patches) < 1:
            raise UnderpaintError(
                "crop must be a multiple of 4 from 32 up, blocks at least 2, "
                "and width and patches at least 1"
            )

    @property
    def sampling(self) -> Sampling:
        cropping = Cropping(self.crop, (self.side, self.side))
        return Sampling(cropping, cropping)


def least_squares_loss(real: Tensor, fake: Tensor) -> Tensor:
    """The discriminator's loss on its scores, which should be 1 and 0 (Mao et al., 2017)."""
    return (fake.square().mean() + (real - 1).square().mean()) / 2


class CutRecipe(Recipe):
    """The content is of the source domain, and the style of the target domain."""

    settings: CutSettings
    network: Generator

    def __init__(self, settings: CutSettings) -> None:
        super().__init__()
        discriminator = Discriminator(settings.width)
        self.adversaries = (Adversary(discriminator, least_squares_loss, settings.adam_rate),)
        self.settings, self.network = settings, Generator(settings.width, settings.blocks)
        self.nce = PatchNCE(self.network.channels, settings.patches)
        self.vgg = VGG(layers=VGG_LAYERS).channels_last() if settings.ccpl_on == "vgg" else None
        self.ccpl = CCPL(list(map(width, VGG_LAYERS)) if self.vgg else self.network.channels[2:])

    def prepare(self, data: Data) -> None:
        if self.vgg:
            self.vgg.load_imagenet()
            self.vgg.normalise(self.vgg.mean_activations(map(data.content, range(32))))

    def optimisers(self) -> list[torch.optim.Optimizer]:
        return [gan_adam(self, self.settings.adam_rate)]

    def analyse_content(self, pixels: Tensor) -> Batch:
        return {"content": pixels}

    def analyse_style(self, pixels: Tensor) -> Batch:
        return {"target": pixels}

    def stylize(self, batch: Batch) -> Tensor:
        return self.network(batch["content"])[0]

    def forward(self, batch: Batch) -> Losses:
        count, (adversary,) = len(batch["content"]), self.adversaries
        results, before = self.network(torch.cat([batch["content"], batch["target"]]))
        after = self.network.encode(results)
        adversary.show(batch["target"], results[:count])
        losses = {
            "adversary": (adversary.score(results[:count]) - 1).square(),
            "nce": self.nce(after, before),
        }
        if self.vgg:
            compared = (list(self.vgg(x).values()) for x in (results[:count], batch["content"]))
        else:
            compared = ([x[:count] for x in maps[2:]] for maps in (after, before))
        losses["ccpl"] = self.ccpl(*compared)
        return weighted(losses, self.settings.weights)
