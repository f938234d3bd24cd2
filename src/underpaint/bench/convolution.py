"""How fast the processor can convolve at best, to compare machines by."""

from collections.abc import Callable

import numpy as np
lazy import openvino
lazy from openvino import opset13 as ops

from underpaint.engines.openvino import FLOAT32, core


def convolution(exact: bool) -> tuple[Callable[[], object], int, str]:
    """One ideal convolution: a call that runs it, its operations, its precision."""
    engine, channels, side = core(), 256, 64  # first, as it turns the telemetry off
    rng = np.random.default_rng(0)
    x = ops.parameter([1, channels, side, side], np.float32)
    y, layers = x, 8  # several, so that converting the input and output counts for little
    for _ in range(layers):
        weights = rng.standard_normal((channels, channels, 3, 3), np.float32) / 48
        y = ops.convolution(y, weights, [1, 1], [1, 1], [1, 1], [1, 1])
    model = engine.compile_model(openvino.Model([y], [x]), "CPU", FLOAT32 if exact else {})
    request = model.create_infer_request()
    request.infer([rng.standard_normal(list(x.shape), np.float32)])
    precision = model.get_property("INFERENCE_PRECISION_HINT").get_type_name()
    return request.infer, layers * 2 * 9 * (channels * side) ** 2, precision
