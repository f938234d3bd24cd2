"""ONNX graphs on OpenVINO, which runs them in bf16 on x86 processors that have it."""

import functools
import os
import platform
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
lazy import openvino

from underpaint.engines import Array, Sides
from underpaint.errors import UnderpaintError

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
KEPT_SIZES = 3
FLOAT32 = {"INFERENCE_PRECISION_HINT": "f32"}
UNPINNED = {"ENABLE_CPU_PINNING": "NO"}  # coders and compilers need the same cores
UNCACHED = {"CPU_RUNTIME_CACHE_CAPACITY": "0"}  # or kernels for every size seen are kept, 3 MB each


@functools.cache
def core() -> Any:
    """OpenVINO's entry point. Call this before any other use of OpenVINO.

    Its import reports to Google Analytics, unless it is told not to first.
    """
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")  # about three graphs' kernels
    return openvino.Core()


class Graph:
    """An ONNX file as a function of arrays. Threads may share it.

    Inputs without a fixed shape are pictures of one size, (1, H, W) or (1, H, W, 3), and come
    first. The graph is compiled for each size, which runs a third faster, and the last few are
    kept. With `any_size` it is compiled once. `exact` keeps to float32 throughout.
    """

    def __init__(self, path: Path, exact: bool = False, any_size: bool = False) -> None:
        self.path, self.any_size = path, any_size
        # On ARM, OpenVINO would choose float16, in which it lacks kernels that the graphs need.
        precision = FLOAT32 if exact or not IS_X86 else {}
        self._config = UNPINNED | precision | (UNCACHED if any_size else {})
        self._request = functools.lru_cache(maxsize=KEPT_SIZES)(self._compile)
        self._lock = threading.Lock()

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        with self._lock:
            request = self._request(() if self.any_size else inputs[0].shape[1:3])
            if len(inputs) != (count := len(request.model_inputs)):  # it would make up the rest
                raise UnderpaintError(f"{self.path}: takes {count} inputs, not {len(inputs)}")
            try:
                return request.infer(list(map(np.ascontiguousarray, inputs)), True).to_tuple()
            except RuntimeError as error:
                raise self._failure(error) from error

    def prepare(self, sides: Sides) -> None:
        """Compile for this height and width now, which a spare thread can do ahead of the call."""
        with self._lock:
            self._request(() if self.any_size else sides)

    def _compile(self, sides: Sides) -> Any:
        try:
            model = core().read_model(self.path)
        except RuntimeError as error:
            raise UnderpaintError(f"{self.path}: missing or damaged, or its weights are") from error
        pictures = [port for port in model.inputs if port.partial_shape.is_dynamic]
        try:
            if sides:
                model.reshape({x: [1, *sides, 3][: len(x.partial_shape)] for x in pictures})
            return core().compile_model(model, "CPU", self._config).create_infer_request()
        except RuntimeError as error:
            raise self._failure(error) from error

    def _failure(self, error: RuntimeError) -> UnderpaintError:
        cause = str(error).strip().rpartition("\n")[2]  # the lines before it are a C++ trace
        return UnderpaintError(f"{self.path}: cannot be run on these inputs ({cause[:200]})")


class OpenVinoEngine:
    """The engine of the processor."""

    batch = 1

    def __init__(self, graphs: Mapping[str, Graph], exact: bool) -> None:
        self._graphs, self.runs_integers = graphs, IS_X86 and not exact

    def run(self, graph: str, *inputs: Array) -> tuple[Array, ...]:
        return self._graphs[graph](*inputs)

    def prepare(self, graph: str, sides: Sides) -> None:
        self._graphs[graph].prepare(sides)
