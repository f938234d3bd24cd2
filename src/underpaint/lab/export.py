"""From a run to a model folder, whose graphs read their weights from its safetensors files."""

import json
import logging
import shutil
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.export import Dim

from underpaint.errors import UnderpaintError
from underpaint.lab.checkpoint import Checkpoint
from underpaint.lab.presets import build, from_stage
from underpaint.lab.recipes.base import Call, Recipe
from underpaint.media.atomic import atomic
from underpaint.runtime.engine import Graph
from underpaint.runtime.model import CARD, Card

Places = dict[str, dict[str, str]]  # where each weight lies, as ONNX's external data says it

TOLERANCE = 0.005  # of the largest value; a little over one level in 255
ROUNDED_TOLERANCE = 0.015  # the same for the mean difference of a graph in integers


def export(
    run: Path, folder: Path | None = None, graphs: Path | None = None
) -> tuple[Path, dict[str, float]]:
    """The new model folder, and each graph's largest difference from torch, relative."""
    saved = Checkpoint.read(run)
    folder = folder or run / f"model-{saved.step}"
    recipe = build(from_stage(saved.stages[-1]))
    recipe.load_state_dict(saved.under("recipe."))
    return folder, write_model(recipe, saved.history(), folder, graphs)


def write_model(
    recipe: Recipe, history: list[dict[str, Any]], folder: Path, graphs: Path | None = None
) -> dict[str, float]:
    """Gives each graph's difference from torch. The recipe's weights are rounded to float16.

    Tracing is slow, so runs of one network may share a folder of `graphs`. Those are not optimised,
    which would fold small weights into them.
    """
    if folder.exists():
        raise UnderpaintError(f"{folder}: exists already; remove it, or name another with -o")
    recipe.eval()
    parts = nn.ModuleDict(recipe.parts).half().float()  # check against the weights as stored
    # The optimiser would fold batch norm into a convolution's weights, and keep their name.
    optimise = graphs is None and not any(isinstance(m, nn.BatchNorm2d) for m in parts.modules())
    with atomic(folder) as draft, torch.no_grad():
        draft.mkdir()
        places = _write_weights(parts, draft)
        calls, facts = recipe.calls(), recipe.facts()
        files, errors = {name: f"{name}.onnx" for name in calls}, {}
        for name, call in calls.items():
            kept = (graphs or draft) / files[name]
            if not kept.exists():
                traced = _trace(call, parts, facts["stride"], optimise)
                with atomic(kept) as file:
                    onnx.save(_refer(traced, places), file)
            if graphs:
                shutil.copy(kept, draft)
            errors[name] = _difference(call, draft / files[name])
            if not errors[name] <= (ROUNDED_TOLERANCE if call.rounds else TOLERANCE):
                raise UnderpaintError(
                    f"{folder}: exported {name} differs from torch by {errors[name]:.2%}"
                )
        card = Card(files, training=history, **facts)
        (draft / CARD).write_text(json.dumps(asdict(card), indent=1) + "\n")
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
    with warnings.catch_warnings(action="ignore"):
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
    """At another size than was traced, so that a size baked into the graph shows."""
    inputs = [
        torch.cat([x, x.flip(2)], 1)[:, :, 16:] if _is_free(call, x) else x
        for x in call.example.values()
    ]
    ours = call.function(*inputs)
    expected = [x.numpy() for x in (ours if isinstance(ours, tuple) else [ours])]
    found = Graph(path, exact=True)(*(x.numpy() for x in inputs))
    summary: Any = np.mean if call.rounds else np.max
    errors = [
        summary(np.abs(a - b.astype(np.float32)))
        / (255 if b.dtype == np.uint8 else np.abs(b).max() or 1)
        for a, b in zip(found, expected, strict=True)
    ]
    return float(np.max(errors))
