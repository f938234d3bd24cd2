"""Painting through torch, for GPUs. It runs the very functions that were exported as graphs."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from underpaint.errors import UnderpaintError
from underpaint.lab.presets import rebuild
from underpaint.lab.recipes.base import Call
from underpaint.runtime.model import Model


class TorchModel(Model):
    """Styles are still analysed on the processor, so they are the same on every device."""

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
        half = torch.autocast(self.device.type, torch.float16, enabled=not self.card.is_delicate)
        tensors = (torch.tensor(np.ascontiguousarray(x), device=self.device) for x in inputs)
        with self._lock, torch.inference_mode(), half:
            found = self._calls[graph].function(*(x[None] for x in tensors))
        return tuple(x[0].cpu().numpy() for x in (found if isinstance(found, tuple) else [found]))

    def prepare(self, size: tuple[int, int]) -> None:
        """Nothing is compiled."""
