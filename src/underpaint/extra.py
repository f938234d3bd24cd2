"""The train extra: whether it is installed, and what it adds to painting."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from underpaint.engines import Engine
from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels

PACKAGES = "torch lightning_fabric onnxscript safetensors huggingface_hub torchmetrics matplotlib"
PLUGIN = "underpaint.lab.plugin"

type Refine = Callable[[Pixels, Pixels], Pixels]
"""From a photo and the network's painting of it to a new painting; all are uint8 (H, W, 3)."""


class Plugin(Protocol):
    """All that painting asks of the code that needs torch."""

    def engine(self, folder: Path, device: str, exact: bool) -> Engine:
        """An engine that runs a model folder's networks on a torch device."""

    def refiner(self, method: str, style: Pixels, folder: Path, steps: int) -> Refine:
        """The slow method of that name, for a style's picture and a model folder."""


def has_extra() -> bool:
    return all(map(find_spec, PACKAGES.split()))


def require_extra() -> None:
    if not has_extra():
        raise UnderpaintError("this needs the train extra: pip install '.[train]' in a checkout")


def plugin() -> Plugin:
    """Load the extra's code. Raises `UnderpaintError` if the extra is not installed."""
    require_extra()
    return import_module(PLUGIN)
