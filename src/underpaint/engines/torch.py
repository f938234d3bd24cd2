"""Painting through torch, for GPUs. It runs the very functions that were exported as graphs."""

import threading
from collections.abc import Callable, Mapping

import torch

from underpaint.engines import Array, Sides
from underpaint.errors import UnderpaintError

type Functions = Mapping[str, Callable[..., torch.Tensor | tuple[torch.Tensor, ...]]]


class TorchEngine:
    """`load` gives the functions, with their weights on a device. Unless `exact`, in float16."""

    batch = 8
    runs_integers = False

    def __init__(self, load: Callable[[str], Functions], device: str, exact: bool) -> None:
        try:
            torch.zeros(1, device=device).cpu()
        except (RuntimeError, AssertionError, ImportError) as error:
            raise UnderpaintError(f"{device}: this torch finds no such device here") from error
        self._functions, self._device, self._exact = load(device), torch.device(device), exact
        self._lock = threading.Lock()

    def run(self, graph: str, *inputs: Array) -> tuple[Array, ...]:
        half = torch.autocast(self._device.type, torch.float16, enabled=not self._exact)
        tensors = [torch.from_numpy(x.copy()).to(self._device) for x in inputs]
        with self._lock, torch.inference_mode(), half:
            found = self._functions[graph](*tensors)
        return tuple(x.cpu().numpy() for x in (found if isinstance(found, tuple) else [found]))

    def prepare(self, graph: str, sides: Sides) -> None:
        """Nothing is compiled."""
