"""A run's checkpoint: one safetensors file of weights, optimiser state, step and settings."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from underpaint.errors import UnderpaintError, blame
from underpaint.media.atomic import atomic
from underpaint.runtime.model import Card

FORMAT = 1
NAME = "checkpoint.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    """`stages` tells how the weights came about, oldest first; the last is this run's."""

    step: int
    stages: list[dict[str, Any]]
    tensors: dict[str, Tensor]

    @classmethod
    def of(
        cls,
        step: int,
        stages: list[dict[str, Any]],
        recipe: nn.Module,
        optimisers: Sequence[Optimizer],
    ) -> Checkpoint:
        tensors = {f"recipe.{name}": x for name, x in recipe.state_dict().items()}
        for i, optimiser in enumerate(optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"optimiser.{i}.{index}.{name}": x for name, x in state.items()}
        return cls(step, stages, tensors)

    @classmethod
    def read(cls, run: Path) -> Checkpoint:
        try:
            with safe_open(run / NAME, "pt") as file:
                facts = json.loads(file.metadata()["underpaint"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError, KeyError, TypeError) as error:
            raise UnderpaintError(f"{run}: no readable checkpoint here ({error})") from error
        if facts["format"] > FORMAT:
            raise UnderpaintError(f"{run}: made by a newer Underpaint; upgrade to open it")
        return cls(facts["step"], facts["stages"], tensors)

    def write(self, run: Path) -> None:
        facts = {"format": FORMAT, "step": self.step, "stages": self.stages}
        tensors = {name: x.detach().cpu().contiguous() for name, x in self.tensors.items()}
        with atomic(run / NAME) as draft:
            save_file(tensors, draft, {"underpaint": json.dumps(facts)})

    def history(self) -> list[dict[str, Any]]:
        """The stages, with how far this one has come."""
        return [*self.stages[:-1], self.stages[-1] | {"steps_done": self.step}]

    def is_finite(self) -> bool:
        return all(torch.isfinite(x).all() for x in self.tensors.values())

    def under(self, prefix: str) -> dict[str, Tensor]:
        """The tensors whose names start with `prefix`, without it."""
        found = (name for name in self.tensors if name.startswith(prefix))
        return {name.removeprefix(prefix): self.tensors[name] for name in found}

    def restore(self, optimisers: Sequence[Optimizer]) -> None:
        for i, optimiser in enumerate(optimisers):
            state: dict[int, dict[str, Tensor]] = {}
            for key, x in self.under(f"optimiser.{i}.").items():
                index, name = key.split(".")
                state.setdefault(int(index), {})[name] = x
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def read_parts(model: Path, names: Iterable[str]) -> dict[str, dict[str, Tensor]]:
    """Weights from a model folder, which may use another folder's measure graph, and so its VGG."""
    with blame(model, "holds another kind of model than is needed here", KeyError):
        folders = (
            {"vgg": (model / Card.read(model).graphs["measure"]).parent} if "vgg" in names else {}
        )
        return {name: load_file(folders.get(name, model) / f"{name}.safetensors") for name in names}
