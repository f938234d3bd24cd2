"""From a run to a model folder, whose graphs read their weights from its safetensors files."""

import json
import logging
import shutil
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.export import Dim

from underpaint.engines.openvino import Graph
from underpaint.errors import UnderpaintError
from underpaint.lab.checkpoint import Checkpoint
from underpaint.lab.graphs import Call
from underpaint.lab.recipe import Recipe
from underpaint.lab.registry import build, from_stage, method_of
from underpaint.lab.settings import Stage
from underpaint.media.atomic import atomic
from underpaint.models.folder import write_manifest

type Places = dict[str, dict[str, str]]  # where each weight lies, as ONNX's external data says it

TOLERANCE = 0.005  # of the largest value; a little over one level in 255
QUANTISED_TOLERANCE = 0.015  # the same for the mean difference of a graph in integers


def export(
    run: Path, folder: Path | None = None, graphs: Path | None = None
) -> tuple[Path, dict[str, float]]:
    """Export a run. Gives the new folder, and each graph's relative difference from torch."""
    saved = Checkpoint.read(run)
    folder = folder or run / f"model-{saved.step}"
    recipe = build(from_stage(saved.stages[-1]))
    saved.restore(recipe)
    return folder, write_model(recipe, saved.history(), folder, graphs)


def write_model(
    recipe: Recipe, history: list[Stage], folder: Path, graphs: Path | None = None
) -> dict[str, float]:
    """Write a model folder, and give each graph's difference from torch.

    The recipe's weights are rounded to float16 in place.

    Tracing is slow, so runs of one network may share a folder of `graphs`. Those are not optimised,
    which would fold small weights into them.
    """
    if folder.exists():
        raise UnderpaintError(f"{folder}: exists already; remove it, or name another with -o")
    recipe.eval()
    parts = nn.ModuleDict(recipe.parts).half().float()  # check against the weights as to_8_bits
    # The optimiser would fold batch norm into a convolution's weights, and keep their name.
    optimise = graphs is None and not any(isinstance(m, nn.BatchNorm2d) for m in parts.modules())
    with atomic(folder) as draft, torch.no_grad():
        draft.mkdir()
        places = _write_weights(parts, draft)
        method = method_of(recipe.settings)
        calls, manifest = method.graphs(recipe), method.manifest(recipe)
        files, errors = {name: f"{name}.onnx" for name in calls}, {}
        for name, call in calls.items():
            kept = (graphs or draft) / files[name]
            if not kept.exists():
                traced = _trace(call, parts, manifest.stride, optimise)
                with atomic(kept) as file:
                    onnx.save(_refer(traced, places), file)
            if graphs:
                shutil.copy(kept, draft)
            errors[name] = _difference(call, draft / files[name])
            if not errors[name] <= (QUANTISED_TOLERANCE if call.quantised else TOLERANCE):
                raise UnderpaintError(
                    f"{folder}: exported {name} differs from torch by {errors[name]:.2%}"
                )
        write_manifest(draft, replace(manifest, training=history))
    return errors


def _write_weights(parts: nn.ModuleDict, folder: Path) -> Places:
    places = {}
    for part, module in parts.items():
        path = folder / f"{part}.safetensors"
        save_file({name: x.half().contiguous() for name, x in module.state_dict().items()}, path)
        path.chmod(0o644)
        data = path.read_bytes()
        start = 8 + int.from_bytes(data[:8], "little")
        for name, entry in json.loads(data[8:start]).items():
            begin, end = entry["data_offsets"]
            place = {"location": path.name, "offset": start + begin, "length": end - begin}
            places[f"parts.{part}.{name}"] = {key: str(value) for key, value in place.items()}
    return places


class _Module(nn.Module):
    def __init__(self, call: Call, parts: nn.ModuleDict) -> None:
        super().__init__()
        self.call, self.parts = call, parts

    def forward(self, *inputs: Tensor) -> Tensor | tuple[Tensor, ...]:
        return self.call.function(*inputs)


def _is_free(call: Call, x: Tensor) -> bool:
    """Whether that input may have any size."""
    return x.dtype == torch.uint8 and not call.fixed


def _trace(call: Call, parts: nn.ModuleDict, stride: int, optimise: bool) -> onnx.ModelProto:
    sides = {1: stride * Dim("rows", min=2), 2: stride * Dim("columns", min=2)}
    inputs = tuple(call.example.values())
    free = tuple(sides if _is_free(call, x) else None for x in inputs)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it misses torchvision, loudly
    with warnings.catch_warnings():
        # Pictures share their sides on purpose.
        warnings.filterwarnings("ignore", "# The axis name: .* will not be used")
        program = torch.onnx.export(
            _Module(call, parts).eval(),
            inputs,
            input_names=list(call.example),
            dynamic_shapes=(free,),
            optimize=optimise,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def _refer(model: onnx.ModelProto, places: Places) -> onnx.ModelProto:
    """Swap the weights for references, and drop the tracer's notes, which hold local paths."""
    graph = model.graph
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del item.metadata_props[:]
    del graph.value_info[:]
    for weight in graph.initializer:
        if place := places.get(name := weight.name):
            weight.name, weight.data_type = f"{name}.half", onnx.TensorProto.FLOAT16
            weight.ClearField("raw_data")
            weight.data_location = onnx.TensorProto.EXTERNAL
            for key, value in place.items():
                weight.external_data.add(key=key, value=value)
            cast = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
    return model


def _difference(call: Call, path: Path) -> float:
    """The graph's error at another size than was traced, so that a size baked into it shows."""
    inputs = [
        torch.cat([x, x.flip(2)], 1)[:, :, 16:] if _is_free(call, x) else x
        for x in call.example.values()
    ]
    ours = call.function(*inputs)
    expected = [x.numpy() for x in (ours if isinstance(ours, tuple) else [ours])]
    found = Graph(path, exact=True)(*(x.numpy() for x in inputs))
    summary: Any = np.mean if call.quantised else np.max
    errors = [
        summary(np.abs(a - b.astype(np.float32)))
        / (255 if b.dtype == np.uint8 else np.abs(b).max() or 1)
        for a, b in zip(found, expected, strict=True)
    ]
    return float(np.max(errors))
