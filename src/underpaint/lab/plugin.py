"""What the train extra adds to painting. This module is the core's `extra.Plugin`."""

from pathlib import Path

from underpaint.engines import Engine
from underpaint.engines.torch import Functions, TorchEngine
from underpaint.extra import Refine
from underpaint.lab.presets import rebuild
from underpaint.lab.slow import repainter
from underpaint.media.arrays import Pixels
from underpaint.models.model import Model


def engine(folder: Path, device: str, exact: bool) -> Engine:
    def load(device: str) -> Functions:
        calls = (recipe := rebuild(folder)).calls()
        recipe.to(device)
        return {name: call.function for name, call in calls.items()}

    return TorchEngine(load, device, exact)


def refiner(method: str, style: Pixels, folder: Path, steps: int) -> Refine:
    return repainter(method, style, Model(folder), steps)
