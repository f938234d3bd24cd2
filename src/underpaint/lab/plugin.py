"""What the train extra adds to painting. This module is the core's `extra.Plugin`."""

from pathlib import Path

from underpaint.engines import Engine
from underpaint.engines.torch import Functions, TorchEngine
from underpaint.extra import Refine
from underpaint.lab.registry import load_graphs
from underpaint.lab.slow import refiner_for
from underpaint.media.arrays import Pixels


def engine(folder: Path, device: str, exact: bool) -> Engine:
    def load(device: str) -> Functions:
        return {name: call.function for name, call in load_graphs(folder, device).items()}

    return TorchEngine(load, device, exact)


def refiner(method: str, style: Pixels, folder: Path, steps: int) -> Refine:
    return refiner_for(method, style, folder, steps)
