"""Unpaired translation by CUT, with CCPL as an option (CCPL paper, section 4.4)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from underpaint.errors import UnderpaintError
from underpaint.lab.data import Pictures, to_tensor
from underpaint.lab.losses.ccpl import CCPL
from underpaint.lab.losses.patch_nce import PatchNCE
from underpaint.lab.nets.cut import Discriminator, Generator
from underpaint.lab.recipes.base import Batch, Call, Objective, Recipe, Settings, frozen, weighted
from underpaint.lab.recipes.graphs import content_calls


@dataclass(frozen=True)
class CutWeights:
    """The weight of each of the generator's losses."""

    adversary: float = 1.0
    nce: float = 1.0
    """PatchNCE, as the mean over a source picture and one of the target kind."""
    ccpl: float = 0.0
    """On the three deepest of the generator's own layers that PatchNCE reads."""


@dataclass(frozen=True)
class CutSettings(Settings):
    RECIPE = "cut"

    weights: CutWeights = field(default_factory=CutWeights)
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


class _Player(Objective):
    def __init__(self, settings: CutSettings) -> None:
        super().__init__()
        self.settings = settings

    def optimisers(self) -> list[torch.optim.Optimizer]:
        rate = self.settings.adam_rate
        return [torch.optim.Adam(self.parameters(), rate, betas=(0.5, 0.999), fused=True)]


class Translating(_Player):
    def __init__(self, settings: CutSettings, judge: Callable[[Tensor], Tensor]) -> None:
        super().__init__(settings)
        self.network, self.judge = Generator(settings.width, settings.blocks), judge
        self.nce = PatchNCE(self.network.channels, settings.patches)
        self.ccpl = CCPL(self.network.channels, layers=(2, 3, 4))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        count = len(batch["source"])
        results, before = self.network(torch.cat([batch["source"], batch["target"]]))
        after, self.latest = self.network.encode(results), results[:count].detach()
        losses = {
            "adversary": (self.judge(results[:count]) - 1).square().mean(),
            "nce": self.nce(after, before),
            "ccpl": self.ccpl([x[:count] for x in after], [x[:count] for x in before]),
        }
        return weighted(losses, self.settings.weights)


class Judging(_Player):
    def __init__(self, settings: CutSettings, translations: Callable[[], Tensor]) -> None:
        super().__init__(settings)
        self.network, self.translations = Discriminator(settings.width), translations

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        fake, real = self.network(torch.cat([self.translations(), batch["target"]])).chunk(2)
        return {"discriminator": (fake.square().mean() + (real - 1).square().mean()) / 2}


class CutRecipe(Recipe):
    """`content` holds the source kind of picture, and `style` the target kind."""

    settings: CutSettings

    def __init__(self, settings: CutSettings) -> None:
        super().__init__()
        self.settings = settings
        self.judging: Judging = Judging(settings, lambda: self.translating.latest)
        self.translating: Translating = Translating(settings, partial(frozen, self.judging.network))

    @property
    def parts(self) -> dict[str, nn.Module]:
        return {"network": self.translating.network}

    @property
    def objectives(self) -> list[Objective]:
        return [self.translating, self.judging]

    @property
    def skipped(self) -> set[Path]:
        return self.sources.skipped | self.targets.skipped

    def open(self, content: Path, style: Path) -> None:
        self.sources, self.targets = (Pictures(x, self.settings.side) for x in (content, style))

    def prepare(self) -> None:
        """Nothing is pretrained."""

    def batch(self, samples: range) -> Batch:
        settings, device = self.settings, next(self.parameters()).device
        rngs = [np.random.default_rng([settings.seed, number]) for number in samples]
        sides = settings.side, settings.side
        return {
            name: to_tensor([pictures.crop(rng, settings.crop, sides) for rng in rngs], device)
            for name, pictures in (("source", self.sources), ("target", self.targets))
        }

    def sheet(self) -> Tensor:
        source = self.batch(range(6))["source"]
        return torch.stack([source, self.translating.network(source)[0]])

    def calls(self) -> dict[str, Call]:
        network = self.translating.network
        return content_calls(network.survey, network.paint, torch.zeros(1, 1))

    def facts(self) -> dict[str, Any]:
        return self.translating.network.facts()
