"""What the training loop and the exporter ask of a method."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call

from underpaint.lab.data import Batch, Data, Sample, collate
from underpaint.lab.graphs import Call
from underpaint.lab.settings import Settings
from underpaint.models.manifest import Manifest

type Weights = dict[str, Tensor]
type Losses = dict[str, Tensor]

SHEET_COLUMNS = 6


class Recipe(nn.Module, ABC):
    """A network and its losses. Pixels are RGB in [0, 1] as (N, 3, H, W)."""

    settings: Settings
    network: nn.Module
    adversaries: tuple[Adversary, ...] = ()
    """Each takes a step after the recipe's own. The tuple keeps them out of its parameters."""

    @property
    def parts(self) -> dict[str, nn.Module]:
        """The modules that a model folder holds, by the name of their weights file."""
        return {"network": self.network}

    def prepare(self, data: Data) -> None:
        """Fetch pretrained weights and calibrate, once, before a new run."""

    @abstractmethod
    def analyse_content(self, pixels: Tensor) -> Batch:
        """A photo as "content", with what is computed from it once and then reused."""

    @abstractmethod
    def analyse_style(self, pixels: Tensor) -> Batch:
        """A style's inputs to the network and targets for the losses, computed once and reused."""

    def batch(self, samples: Sequence[Sample]) -> Batch:
        """The input of `forward`."""
        return collate([sample.pair for sample in samples])

    def batch_with_own_styles(self, samples: Sequence[Sample], share: float) -> Batch:
        """A batch in which that share of the photos are their own style: identity mapping."""
        pairs = [
            pair | self.analyse_style(pair["content"]) if rng.random() < share else pair
            for rng, pair, _ in samples
        ]
        return collate(pairs)

    @abstractmethod
    def stylize(self, batch: Batch) -> Tensor:
        """The network's results, not yet clamped to [0, 1]."""

    @abstractmethod
    def forward(self, batch: Batch) -> Losses:
        """Named scalar losses, already weighted."""

    @abstractmethod
    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Each has one group, whose rate follows the schedule unless it says `constant`."""

    def sheet(self, data: Data) -> Tensor:
        """Pictures that show progress, as (rows, columns, 3, H, W): photos, styles and results."""
        columns = []
        for i in range(SHEET_COLUMNS):
            photo = data.content(i, (style := data.style(i)).shape[2])
            result = self.stylize(self.analyse_content(photo) | self.analyse_style(style))
            columns.append(torch.cat([photo, style, result]))
        return torch.stack(columns, 1)


class Adversary(nn.Module):
    """A GAN's discriminator in training. `loss` takes its scores of real and of fake pictures."""

    def __init__(
        self, network: nn.Module, loss: Callable[[Tensor, Tensor], Tensor], rate: float
    ) -> None:
        super().__init__()
        self.network, self.loss, self.rate = network, loss, rate

    def show(self, real: Tensor, fake: Tensor) -> None:
        """Give it the pictures for its next step."""
        self.pictures = torch.cat([real, fake]).detach()

    def score(self, pictures: Tensor) -> Tensor:
        """For the generator's loss: the gradient reaches the pictures alone."""
        weights = {name: x.detach() for name, x in self.network.named_parameters()}
        return functional_call(self.network, weights, pictures).float()

    def forward(self, batch: Batch) -> Losses:
        return {"discriminator": self.loss(*self.network(self.pictures).float().chunk(2))}

    def optimisers(self) -> list[torch.optim.Optimizer]:
        return [gan_adam(self, self.rate)]


@dataclass(frozen=True)
class Method[R: Recipe]:
    """One folder of `lab.methods`, as `lab.registry` lists it.

    The two ways to start from other weights raise RuntimeError or LookupError if those do not fit.
    """

    settings: type[Settings]
    recipe: Callable[[Any], R]
    presets: ModuleType
    """Each public function is a preset, and its docstring is its line of help."""
    graphs: Callable[[R], dict[str, Call]]
    """The graphs of a model folder, by name."""
    manifest: Callable[[R], Manifest]
    load_run: Callable[[R, Weights, Data], object] = lambda recipe, weights, data: (
        recipe.load_state_dict(weights)
    )
    """Start from the state dict of another run's recipe, in place of `Recipe.prepare`."""
    load_network: Callable[[R, Weights], object] = lambda recipe, weights: (
        recipe.network.load_state_dict(weights)
    )
    """Start from a model folder's network, after `Recipe.prepare`."""


def weighted(losses: Losses, weights: object) -> Losses:
    """The mean of each loss, times the attribute of `weights` that has its name."""
    return {name: getattr(weights, name) * x.mean() for name, x in losses.items()}


def gan_adam(module: nn.Module, rate: float) -> torch.optim.Adam:
    """Adam with the short momentum that GANs need."""
    return torch.optim.Adam(module.parameters(), rate, betas=(0.5, 0.999), fused=True)


def trainable(module: nn.Module) -> list[nn.Parameter]:
    return [p for p in module.parameters() if p.requires_grad]
