"""Painting through torch, for GPUs. It runs the very functions that were exported as graphs."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from underpaint.errors import UnderpaintError
from underpaint.lab.presets import rebuild
from underpaint.lab.recipes.base import Call
from underpaint.media.arrays import Pixels, cropped
from underpaint.runtime.model import Model, Vector


class TorchModel(Model):
    """Styles are still analysed on the processor, so they are the same on every device."""

    batch = 8

    def __init__(self, folder: Path, device: str) -> None:
        super().__init__(folder)
        try:
            torch.zeros(1, device=device).cpu()
        except (RuntimeError, AssertionError) as error:
            raise UnderpaintError(f"{device}: this torch finds no such device here") from error
        self.device, self._lock = torch.device(device), threading.Lock()
        self._calls: dict[str, Call] = (recipe := rebuild(folder)).calls()
        recipe.to(self.device)

    def outputs(self, graph: str, *inputs: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        if graph in ("measure", "describe"):
            return super().outputs(graph, *inputs)
        return tuple(x[0] for x in self._together(graph, [inputs]))

    def paint_frames(self, frames: Sequence[Pixels], brushes: Sequence[Vector]) -> Iterator[Any]:
        given = [self._paint_inputs(*pair, None) for pair in zip(frames, brushes, strict=True)]
        return map(cropped, self._together("paint", given)[0], frames, strict=False)

    def prepare(self, graph: str, size: tuple[int, int]) -> None:
        """Nothing is compiled."""

    def _open(self, folder: Path) -> Model:
        return TorchModel(folder, str(self.device))

    def _together(self, graph: str, samples: Sequence[Sequence[NDArray[Any]]]) -> list[Any]:
        """One call for the inputs of several samples."""
        half = torch.autocast(self.device.type, torch.float16, enabled=not self.card.is_delicate)
        stacks = map(np.stack, zip(*samples, strict=True))
        tensors = (torch.from_numpy(stack).to(self.device) for stack in stacks)
        with self._lock, torch.inference_mode(), half:
            found = self._calls[graph].function(*tensors)
        return [x.cpu().numpy() for x in (found if isinstance(found, tuple) else [found])]
