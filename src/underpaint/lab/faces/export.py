"""From a network that takes uint8 pictures to one ONNX file with float16 weights."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch.export import Dim

from underpaint.media.atomic import atomic


def write_onnx(net: torch.nn.Module, path: Path) -> None:
    """Write `net`, with batch norm folded in, for any height and width that 32 divides."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it misses torchvision, loudly
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            net.eval(),
            (torch.zeros(1, 64, 96, 3, dtype=torch.uint8),),
            dynamic_shapes=({1: 32 * Dim("rows"), 2: 32 * Dim("columns")},),
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del item.metadata_props[:]  # the tracer's notes hold local paths
    del graph.value_info[:]
    for weight in graph.initializer:
        if len(weight.dims) == 4:
            name, half = weight.name, onnx.numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
    with atomic(path) as draft:
        onnx.save(model, draft)
