"""The training loop, which every method shares."""

import json
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn

from underpaint.errors import UnderpaintError
from underpaint.lab.checkpoint import NAME, Checkpoint, modules_of, read_parts, read_stages
from underpaint.lab.data import Batch, Data
from underpaint.lab.machine import Machine
from underpaint.lab.recipe import Adversary, Recipe
from underpaint.lab.registry import build, method_of
from underpaint.lab.settings import Settings, Stage
from underpaint.media.atomic import atomic
from underpaint.models.folder import CARD

type Report = Callable[[dict[str, float]], None]

LOG_EVERY = 50


class Run:
    """A recipe in training, kept in `folder`. It resumes from any checkpoint there.

    `content` and `style` are folders of pictures. A new run takes its first weights from `start`,
    which is another run or a model folder.
    """

    def __init__(
        self,
        settings: Settings,
        content: Path,
        style: Path,
        folder: Path,
        machine: Machine | None = None,
        start: Path | None = None,
    ) -> None:
        self.settings, self.folder, self.machine = settings, folder, machine or Machine()
        self.data = Data(settings.sampling, settings.seed, content, style)
        self.fabric = self.machine.launch(settings.batch)
        self.data.device, self.recipe = self.fabric.device, build(settings)
        learners: list[Recipe | Adversary] = [self.recipe, *self.recipe.adversaries]
        groups = [learner.to(self.fabric.device).optimisers() for learner in learners]
        self.optimisers = [optimiser for group in groups for optimiser in group]
        self._peaks = [optimiser.param_groups[0]["lr"] for optimiser in self.optimisers]
        if (folder / NAME).exists():
            self.step, self.stages = self._resume()
        else:
            self.step, self.stages = 0, [*self._begin(start), settings.to_stage()]
        self._learners = list(zip(map(self.fabric.setup_module, learners), groups, strict=True))

    def train(self, report: Report = lambda losses: None) -> None:
        """Go on to the last step. In the first process, `report` gets each step's losses."""
        recent: list[dict[str, float]] = []
        began = time.monotonic()
        with closing(self.batches()) as batches:
            for batch in batches:
                losses = self._advance(batch)
                self.step += 1
                if not self.fabric.is_global_zero:
                    continue
                recent.append(losses)
                report(losses)
                is_last = self.step == self.settings.steps
                if is_last or self.step % LOG_EVERY == 0:
                    self._log(recent, time.monotonic() - began)
                    recent, began = [], time.monotonic()
                if is_last or self.step % self.machine.save_every == 0:
                    self._save()
        self.fabric.barrier()

    def batches(self) -> Generator[Batch]:
        """This process's share of each remaining step's batch. Each step seeds torch anew."""
        settings, recipe, size = self.settings, self.recipe, self.settings.batch
        steps, rank = range(self.step, settings.steps), self.fabric.global_rank
        numbers = (range(n * size + rank, (n + 1) * size, self.fabric.world_size) for n in steps)
        analysers = recipe.analyse_content, recipe.analyse_style
        loaded = self.data.samples(numbers, analysers, self.machine.loader_workers)
        for step in steps:
            torch.manual_seed(int(np.random.default_rng([settings.seed, step]).integers(2**62)))
            with self._inference():
                batch = recipe.batch(next(loaded))
            yield batch

    def _resume(self) -> tuple[int, list[Stage]]:
        saved, stage = Checkpoint.read(self.folder), self.settings.to_stage()
        begun = saved.stages[-1]
        if begun["recipe"] == stage["recipe"]:
            begun = self.settings.from_stage(begun).to_stage()
        if changed := [key for key in stage if begun.get(key) != stage[key]]:
            raise UnderpaintError(
                f"{self.folder} was begun with other settings ({', '.join(changed)}); "
                "repeat them, or begin a new run with --start-from"
            )
        saved.restore(self.recipe, self.optimisers)
        return saved.step, saved.stages

    def _begin(self, start: Path | None) -> list[Stage]:
        """Set a new run's first weights, and give the stages that made them."""
        recipe, method = self.recipe, method_of(self.settings)
        if start is None and self.settings.needs_start:
            raise UnderpaintError("this run builds on a trained AdaIN; name it with --start-from")
        with self._inference():
            if start is None:
                recipe.prepare(self.data)
                return []
            if (start / CARD).exists():
                parts = read_parts(start, recipe.parts)
                recipe.prepare(self.data)
                with _fitting(start):
                    method.load_network(recipe, parts.pop("network"))
                    for name, weights in parts.items():
                        recipe.parts[name].load_state_dict(weights)
                return read_stages(start)
            saved = Checkpoint.read(start)
            with _fitting(start):
                method.load_run(recipe, saved.under("recipe."), self.data)
                for prefix, module in modules_of(recipe).items():
                    if module is not recipe and (weights := saved.under(prefix)):
                        module.load_state_dict(weights)
            return saved.history()

    def _advance(self, batch: Batch) -> dict[str, float]:
        for optimiser, peak in zip(self.optimisers, self._peaks, strict=True):
            group = optimiser.param_groups[0]
            group["lr"] = peak if group.get("constant") else peak * self.settings.rate(self.step)
        found: dict[str, float] = {}
        for learner, optimisers in self._learners:
            learner.zero_grad()
            with self._autocast():
                losses = learner(batch)
            values = torch.stack(list(losses.values()))
            self.fabric.backward(values.sum())
            norm = nn.utils.clip_grad_norm_(learner.parameters(), self.settings.clip)
            values = torch.as_tensor(self.fabric.all_reduce(values.detach()))
            if not (values.sum() + norm).isfinite():
                raise self._diverged()
            for optimiser in optimisers:
                optimiser.step()
            found |= zip(losses, values.tolist(), strict=True)
        return found

    def _diverged(self) -> UnderpaintError:
        return UnderpaintError(
            f"{self.folder}: the loss is not finite at step {self.step + 1}; "
            "stopped, with the last good checkpoint kept"
        )

    def _log(self, recent: list[dict[str, float]], seconds: float) -> None:
        means = {name: round(float(np.mean([r[name] for r in recent])), 4) for name in recent[0]}
        facts = {"step": self.step, "seconds": round(seconds, 2), "skipped": len(self.data.skipped)}
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "losses.jsonl").open("a") as log:
            log.write(json.dumps(facts | means) + "\n")

    def _save(self) -> None:
        checkpoint = Checkpoint.of(self.step, self.stages, self.recipe, self.optimisers)
        if not checkpoint.is_finite():
            raise self._diverged()
        checkpoint.write(self.folder)
        with self._inference():
            grid = self.recipe.sheet(self.data).permute(0, 3, 1, 4, 2).flatten(2, 3).flatten(0, 1)
        sheet = Image.fromarray((grid.clamp(0, 1) * 255).round().byte().cpu().numpy())
        with atomic(self.folder / "samples" / f"{self.step:07d}.jpg") as draft:
            sheet.save(draft, quality=92)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.fabric.device.type, torch.bfloat16, self.machine.uses_bf16)

    @contextmanager
    def _inference(self) -> Iterator[None]:
        with torch.no_grad(), self._autocast():
            yield


@contextmanager
def _fitting(source: Path) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, LookupError) as error:
        raise UnderpaintError(f"{source}: its network has another shape than this run's") from error
