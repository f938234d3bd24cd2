"""What the training loop asks of a recipe."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn
from torch.func import functional_call

from underpaint.errors import UnderpaintError

Batch = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    """What every preset sets. All of it shapes the result, so a run keeps its settings for good."""

    RECIPE: ClassVar[str]

    steps: int
    """Optimiser steps."""
    batch: int
    """Samples a step, over all devices together."""
    seed: int = 0
    warmup: int = 100
    """Steps over which the learning rate rises."""
    decay: float = 0.5
    """The last part of the run, over which the learning rate falls."""
    floor: float = 0.0
    """What it falls to, as a part of its peak."""
    clip: float = 100.0
    """The largest gradient norm."""

    def __post_init__(self) -> None:
        if min(self.steps, self.batch) < 1 or self.seed < 0:
            raise UnderpaintError("steps and batch must be at least 1, and seed at least 0")

    @classmethod
    def from_stage(cls, stage: dict[str, Any]) -> Self:
        """Settings that are newer than the stage take their defaults."""
        values = {key: value for key, value in stage.items() if key != "recipe"}
        for field in fields(cls):
            if isinstance(field.type, type) and is_dataclass(field.type) and field.name in values:
                values[field.name] = field.type(**values[field.name])
        return cls(**values)

    def to_stage(self) -> dict[str, Any]:
        """As checkpoints and cards record them."""
        return json.loads(json.dumps({"recipe": self.RECIPE} | asdict(self)))

    def rate(self, step: int) -> float:
        """The learning rate at a step, as a part of its peak."""
        falling = (self.steps - step) / max(self.decay * self.steps, 1)
        rising = (step + 1) / max(self.warmup, 1)
        return min(rising, self.floor + (1 - self.floor) * falling, 1)


class Objective(nn.Module, ABC):
    """A module whose `forward(batch)` returns named losses, already weighted."""

    @abstractmethod
    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Each has one group, whose rate follows the schedule unless it says `constant`."""


def weighted(losses: dict[str, Tensor], weights: object) -> dict[str, Tensor]:
    """The mean of each loss, times the attribute of `weights` that has its name."""
    return {name: getattr(weights, name) * x.mean() for name, x in losses.items()}


def frozen(module: nn.Module, x: Tensor) -> Tensor:
    """The module's output, with a gradient that reaches `x` alone."""
    return functional_call(module, {name: p.detach() for name, p in module.named_parameters()}, x)


@dataclass(frozen=True)
class Call:
    """A graph to export: a function of tensors, and an example of its inputs by name.

    Inputs of type uint8 are pictures, (1, H, W) or (1, H, W, 3), and may have any size
    unless the call is `fixed`.
    """

    function: Callable[..., Tensor | tuple[Tensor, ...]]
    example: dict[str, Tensor]
    fixed: bool = False
    rounds: bool = False
    """It works in integers. Two engines then round otherwise here and there."""


class Recipe(nn.Module, ABC):
    """A method in training. Its state dict is all that a checkpoint needs, optimisers aside."""

    settings: Settings

    @property
    @abstractmethod
    def parts(self) -> dict[str, nn.Module]:
        """The modules that a model folder holds, by the name of their weights file."""

    @property
    @abstractmethod
    def objectives(self) -> Sequence[Objective]:
        """Each takes one optimiser step on every batch, in this order."""

    @property
    def needs_start(self) -> bool:
        """Whether it builds on a network that it does not train."""
        return False

    @property
    @abstractmethod
    def skipped(self) -> set[Path]:
        """The files found unreadable so far."""

    @abstractmethod
    def open(self, content: Path, style: Path) -> None:
        """Find the training data. Export goes without."""

    @abstractmethod
    def prepare(self) -> None:
        """Once, before a new run: fetch pretrained weights and calibrate."""

    def inherit(self, weights: dict[str, Tensor]) -> None:
        """Take the first weights of a new run from another run's."""
        self.adopt(self, weights)

    def adopt(self, part: nn.Module, weights: dict[str, Tensor]) -> None:
        """Give the recipe, or one of its `parts`, its first weights."""
        part.load_state_dict(weights)

    @abstractmethod
    def batch(self, samples: range) -> Batch:
        """The run's samples of these numbers, on the recipe's device."""

    @abstractmethod
    def sheet(self) -> Tensor:
        """Rows of pictures in [0, 1] that show progress, as (rows, columns, 3, H, W)."""

    @abstractmethod
    def calls(self) -> dict[str, Call]:
        """The graphs of a model folder."""

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """What the card says besides graphs and training."""
