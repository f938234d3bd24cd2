"""ONNX graphs on OpenVINO, which runs them in bf16 on processors that have it."""

import functools
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint.errors import UnderpaintError

Sides = tuple[int, ...]

EXACT = {"INFERENCE_PRECISION_HINT": "f32"}
UNPINNED = {"ENABLE_CPU_PINNING": "NO"}  # coders and compilers need the same cores
KEPT_SIZES = 3


@functools.cache
def core() -> Any:
    """OpenVINO's entry point. Importing it reports to Google Analytics unless told not to first."""
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    import openvino

    return openvino.Core()


class Graph:
    """A graph that is compiled for each size of input, which runs a third faster than one for all.

    Safe to call from several threads.
    """

    def __init__(self, path: Path, exact: bool = False, any_size: bool = False) -> None:
        """`exact` keeps to float32 throughout. With `any_size`, it is compiled only once."""
        self.path, self.any_size = path, any_size
        self._config = UNPINNED | (EXACT if exact else {})
        self._request = functools.lru_cache(maxsize=KEPT_SIZES)(self._compile)
        self._lock = threading.Lock()

    def prepare(self, sides: Sides) -> None:
        """Compile for this height and width now, which a spare thread can do ahead of the call."""
        with self._lock:
            self._request(() if self.any_size else sides)

    def __call__(self, *inputs: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """Pictures come first, as (1, H, W, ...), all of one size."""
        with self._lock:
            request = self._request(() if self.any_size else inputs[0].shape[1:3])
            return request.infer(list(map(np.ascontiguousarray, inputs)), True).to_tuple()

    def _compile(self, sides: Sides) -> Any:
        try:
            model = core().read_model(self.path)
        except RuntimeError as error:
            raise UnderpaintError(f"{self.path}: missing or damaged, or its weights are") from error
        pictures = [port for port in model.inputs if port.partial_shape.is_dynamic]
        if sides:
            model.reshape({port: [1, *sides, 3][: len(port.partial_shape)] for port in pictures})
        return core().compile_model(model, "CPU", self._config).create_infer_request()


def convolution(exact: bool) -> tuple[Callable[[], object], int, str]:
    """One ideal convolution, to time the processor by: the call, its operations, its precision."""
    engine, channels, side = core(), 256, 64
    import openvino
    from openvino import opset13 as ops

    rng = np.random.default_rng(0)
    x = ops.parameter([1, channels, side, side], np.float32)
    y, layers = x, 8  # several, so that converting the input and output counts for little
    for _ in range(layers):
        weights = rng.standard_normal((channels, channels, 3, 3), np.float32) / 48
        y = ops.convolution(y, weights, [1, 1], [1, 1], [1, 1], [1, 1])
    model = engine.compile_model(openvino.Model([y], [x]), "CPU", EXACT if exact else {})
    request = model.create_infer_request()
    request.infer([rng.standard_normal(list(x.shape), np.float32)])
    precision = model.get_property("INFERENCE_PRECISION_HINT").get_type_name()
    return request.infer, layers * 2 * 9 * (channels * side) ** 2, precision
