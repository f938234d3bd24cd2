"""Stored weights: a run's checkpoint, and the parts of a model folder."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from underpaint.errors import UnderpaintError, blame
from underpaint.lab.migration import upgrade_checkpoint, upgrade_network, upgrade_stage
from underpaint.lab.recipe import Recipe, Weights
from underpaint.lab.settings import Stage
from underpaint.media.atomic import atomic
from underpaint.models.folder import read_manifest
from underpaint.models.model import Model

FORMAT = 2
NAME = "checkpoint.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    """One safetensors file of weights and optimiser state, with the step and the settings.

    `stages` has the settings of every run that led to these weights; the last is this run's.
    """

    step: int
    stages: list[Stage]
    tensors: Weights

    @classmethod
    def of(
        cls, step: int, stages: list[Stage], recipe: Recipe, optimisers: Sequence[Optimizer]
    ) -> Self:
        tensors: Weights = {}
        for prefix, module in modules_of(recipe).items():
            tensors |= module.state_dict(prefix=prefix)
        for i, optimiser in enumerate(optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"optimiser.{i}.{index}.{name}": x for name, x in state.items()}
        return cls(step, stages, tensors)

    @classmethod
    def read(cls, run: Path) -> Self:
        """The checkpoint in a run's folder, of this version or an older one."""
        try:
            with safe_open(run / NAME, "pt") as file:
                facts = json.loads(file.metadata()["underpaint"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError, KeyError, TypeError) as error:
            raise UnderpaintError(f"{run}: no readable checkpoint here ({error})") from error
        if facts["format"] > FORMAT:
            raise UnderpaintError(f"{run}: made by a newer Underpaint; upgrade to open it")
        if facts["format"] == 1:
            tensors = upgrade_checkpoint(tensors, facts["stages"][-1]["recipe"])
        return cls(facts["step"], list(map(upgrade_stage, facts["stages"])), tensors)

    def write(self, run: Path) -> None:
        facts = {"format": FORMAT, "step": self.step, "stages": self.stages}
        tensors = {name: x.detach().cpu().contiguous() for name, x in self.tensors.items()}
        with atomic(run / NAME) as draft:
            save_file(tensors, draft, {"underpaint": json.dumps(facts)})

    def history(self) -> list[Stage]:
        """The stages, with `steps_done` added to the last."""
        return [*self.stages[:-1], self.stages[-1] | {"steps_done": self.step}]

    def is_finite(self) -> bool:
        return all(torch.isfinite(x).all() for x in self.tensors.values())

    def under(self, prefix: str) -> Weights:
        """The tensors whose names start with `prefix`, without it."""
        found = (name for name in self.tensors if name.startswith(prefix))
        return {name.removeprefix(prefix): self.tensors[name] for name in found}

    def restore(self, recipe: Recipe, optimisers: Sequence[Optimizer] = ()) -> None:
        """Load the stored state into a recipe of the same settings, and into its optimisers."""
        for prefix, module in modules_of(recipe).items():
            module.load_state_dict(self.under(prefix))
        for i, optimiser in enumerate(optimisers):
            state: dict[int, dict[str, Tensor]] = {}
            for key, x in self.under(f"optimiser.{i}.").items():
                index, name = key.split(".")
                state.setdefault(int(index), {})[name] = x
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def modules_of(recipe: Recipe) -> dict[str, nn.Module]:
    """All that learns in a run, by the prefix of its keys in a checkpoint."""
    return {"recipe.": recipe} | {f"adversary.{i}.": x for i, x in enumerate(recipe.adversaries)}


def read_stages(model: Path) -> list[Stage]:
    """The settings of every run that led to a model folder."""
    return list(map(upgrade_stage, read_manifest(model).training))


def read_parts(model: Path, names: Collection[str]) -> dict[str, Weights]:
    """A model folder's weights, by part. VGG's lie beside the style encoder's graph."""
    with blame(model, "holds another kind of model than is needed here", KeyError, SafetensorError):
        folders = {"vgg": Model(model).encoder.folder} if "vgg" in names else {}
        files = {name: folders.get(name, model) / f"{name}.safetensors" for name in names}
        return {name: upgrade_network(load_file(path)) for name, path in files.items()}
