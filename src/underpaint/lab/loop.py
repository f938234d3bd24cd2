"""The one training loop. It knows no recipe."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from lightning_fabric import Fabric
from PIL import Image
from torch import nn

from underpaint.errors import UnderpaintError
from underpaint.lab.checkpoint import NAME, Checkpoint, read_parts
from underpaint.lab.recipes.base import Batch, Recipe
from underpaint.media.atomic import atomic
from underpaint.runtime.model import CARD, Card

Report = Callable[[dict[str, float]], None]
Weights = dict[str, torch.Tensor]
LOG_EVERY = 50


@dataclass(frozen=True)
class Machine:
    """Where and how a run goes. Any of it may change when the run resumes."""

    accelerator: Literal["auto", "cpu", "cuda"] = "auto"
    devices: int = 1
    """GPUs, or CPU processes, on each node."""
    nodes: int = 1
    precision: Literal["auto", "bf16-mixed", "32-true"] = "auto"
    """auto is bf16 where the hardware has it."""
    save_every: int = 500
    """Steps between checkpoints and sample sheets."""

    def launch(self) -> Fabric:
        cuda = self.accelerator == "cuda" or (
            self.accelerator == "auto" and torch.cuda.is_available()
        )
        bf16 = (
            torch.cuda.is_bf16_supported(False) if cuda else torch.cpu._is_avx512_bf16_supported()
        )
        best: Literal["bf16-mixed", "32-true"] = "bf16-mixed" if bf16 else "32-true"
        fabric = Fabric(
            accelerator="cuda" if cuda else "cpu",
            devices=self.devices,
            num_nodes=self.nodes,
            precision=best if self.precision == "auto" else self.precision,
        )
        fabric.launch()
        return fabric


class Run:
    """A recipe in training, kept in `folder`. It resumes from any checkpoint there."""

    def __init__(
        self, recipe: Recipe, folder: Path, machine: Machine, start: Path | None = None
    ) -> None:
        """A new run takes its first weights from `start`, a run or a model folder."""
        self.recipe, self.settings = recipe, recipe.settings
        self.folder, self.machine = folder, machine
        self.fabric = machine.launch()
        if (batch := self.settings.batch) % (devices := self.fabric.world_size):
            raise UnderpaintError(f"a batch of {batch} cannot be shared by {devices} devices")
        recipe.to(self.fabric.device)
        self.groups = [objective.optimisers() for objective in recipe.objectives]
        self.optimisers = [optimiser for group in self.groups for optimiser in group]
        self.peaks = [optimiser.param_groups[0]["lr"] for optimiser in self.optimisers]
        self.step, self.stages = self._begin(start)
        self.objectives = [self.fabric.setup_module(o) for o in recipe.objectives]

    def train(self, report: Report = lambda losses: None) -> None:
        """Go on to the last step. In the first process, `report` hears each one's losses."""
        recent: list[dict[str, float]] = []
        began = time.monotonic()
        while self.step < self.settings.steps:
            recent.append(self._advance())
            self.step += 1
            last = self.step == self.settings.steps
            if not self.fabric.is_global_zero:
                recent.clear()
                continue
            report(recent[-1])
            if last or self.step % LOG_EVERY == 0:
                self._log(recent, time.monotonic() - began)
                recent, began = [], time.monotonic()
            if last or self.step % self.machine.save_every == 0:
                self._save()
        self.fabric.barrier()

    def _begin(self, start: Path | None) -> tuple[int, list[dict[str, Any]]]:
        stage = self.settings.to_stage()
        if (self.folder / NAME).exists():
            saved = Checkpoint.read(self.folder)
            begun = saved.stages[-1]
            if begun["recipe"] == stage["recipe"]:
                begun = self.settings.from_stage(begun).to_stage()
            if changed := [key for key in stage if begun.get(key) != stage[key]]:
                raise UnderpaintError(
                    f"{self.folder} was begun with other settings ({', '.join(changed)}); "
                    "repeat them, or begin a new run with --start-from"
                )
            self.recipe.load_state_dict(saved.under("recipe."))
            saved.restore(self.optimisers)
            return saved.step, saved.stages
        return 0, [*self._inherit(start), stage]

    def _inherit(self, start: Path | None) -> list[dict[str, Any]]:
        """Set a new run's first weights, and tell the stages that made them."""
        if start is None and self.recipe.needs_start:
            raise UnderpaintError("this run builds on a trained AdaIN; name it with --start-from")
        if start is None or (start / CARD).exists():
            with self._inference():
                self.recipe.prepare()
        if start is None:
            return []
        if (start / CARD).exists():
            for name, weights in read_parts(start, self.recipe.parts).items():
                with self._inference():
                    _load(partial(self.recipe.adopt, self.recipe.parts[name]), weights, start)
            return Card.read(start).training
        saved = Checkpoint.read(start)
        with self._inference():
            _load(self.recipe.inherit, saved.under("recipe."), start)
        return saved.history()

    def _advance(self) -> dict[str, float]:
        settings, fabric = self.settings, self.fabric
        torch.manual_seed(int(np.random.default_rng([settings.seed, self.step]).integers(2**62)))
        samples = range(self.step * settings.batch, (self.step + 1) * settings.batch)
        with self._inference():
            batch = self.recipe.batch(samples[fabric.global_rank :: fabric.world_size])
        for optimiser, peak in zip(self.optimisers, self.peaks, strict=True):
            group = optimiser.param_groups[0]
            group["lr"] = peak if group.get("constant") else peak * settings.rate(self.step)
        losses: dict[str, float] = {}
        for objective, optimisers in zip(self.objectives, self.groups, strict=True):
            losses |= self._descend(objective, optimisers, batch)
        return losses

    def _descend(
        self, objective: nn.Module, optimisers: list[torch.optim.Optimizer], batch: Batch
    ) -> dict[str, float]:
        objective.zero_grad()
        losses = objective(batch)
        values = torch.stack(list(losses.values()))
        self.fabric.backward(values.sum())
        norm = nn.utils.clip_grad_norm_(objective.parameters(), self.settings.clip)
        values = torch.as_tensor(self.fabric.all_reduce(values.detach()))
        if not (values.sum() + norm).isfinite():
            raise self._diverged()
        for optimiser in optimisers:
            optimiser.step()
        return dict(zip(losses, values.tolist(), strict=True))

    def _diverged(self) -> UnderpaintError:
        return UnderpaintError(
            f"{self.folder}: the loss is not finite at step {self.step + 1}; "
            "stopped, with the last good checkpoint kept"
        )

    def _log(self, recent: list[dict[str, float]], seconds: float) -> None:
        means = {name: round(float(np.mean([r[name] for r in recent])), 4) for name in recent[0]}
        facts = {
            "step": self.step,
            "seconds": round(seconds, 2),
            "skipped": len(self.recipe.skipped),
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "losses.jsonl").open("a") as log:
            log.write(json.dumps(facts | means) + "\n")

    def _save(self) -> None:
        checkpoint = Checkpoint.of(self.step, self.stages, self.recipe, self.optimisers)
        if not checkpoint.is_finite():
            raise self._diverged()
        checkpoint.write(self.folder)
        with self._inference():
            grid = self.recipe.sheet().permute(0, 3, 1, 4, 2).flatten(2, 3).flatten(0, 1)
        with atomic(self.folder / "samples" / f"{self.step:07d}.jpg") as draft:
            Image.fromarray((grid.clamp(0, 1) * 255).round().byte().cpu().numpy()).save(
                draft, quality=92
            )

    @contextmanager
    def _inference(self) -> Iterator[None]:
        with torch.no_grad(), self.fabric.autocast():
            yield


def _load(into: Callable[[Weights], object], weights: Weights, source: Path) -> None:
    try:
        into(weights)
    except (RuntimeError, LookupError) as error:
        raise UnderpaintError(f"{source}: its network has another shape than this run's") from error
