"""What release 0.3 stored still resumes, exports and starts a new run.

Its checkpoints are megabytes even at a tiny size. So checkpoints-1.json has the metadata, keys and
shapes of some that it wrote, and the tests fill in the numbers.
"""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from samples import MODELS, photo
from tiny import SMALL, TINY, run

from underpaint import Stylizer
from underpaint.lab.checkpoint import Checkpoint
from underpaint.lab.export import export
from underpaint.lab.registry import PRESETS, load_recipe
from underpaint.models.folder import SHIPPED

LAYOUTS = json.loads(Path(__file__).with_name("checkpoints-1.json").read_text())


def version_1(name):
    """Writes the checkpoint into the folder "old", and gives its tensors."""
    torch.manual_seed(0)
    tensors = {}
    for key, shape in LAYOUTS[name]["shapes"].items():
        is_weight = key.startswith("recipe.") and len(shape) > 1 and "vgg.deviation" not in key
        tensors[key] = torch.randn(shape) / 30 if is_weight else torch.rand(shape) + 1
        if key.endswith("num_batches_tracked"):
            tensors[key] = tensors[key].long()
    Path("old").mkdir()
    metadata = {"underpaint": json.dumps(LAYOUTS[name]["metadata"])}
    save_file(tensors, "old/checkpoint.safetensors", metadata)
    return tensors


def contents(tensors):
    return sorted(
        x.contiguous().numpy().tobytes() for key, x in tensors.items() if "units" not in key
    )


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_version_1_checkpoint_resumes_whole_and_starts_a_new_run(name):
    stored, resumed = version_1(name), run(TINY[name], "old")
    assert resumed.step == 2
    loaded = Checkpoint.of(2, resumed.stages, resumed.recipe, resumed.optimisers)
    assert contents(loaded.tensors) == contents(stored)
    for optimiser in resumed.optimisers:
        for weight, state in optimiser.state.items():
            assert {x.shape for x in state.values()} <= {weight.shape, ()}
    later = run(TINY[name], "new", Path("old"))
    torch.testing.assert_close(later.recipe.state_dict(), resumed.recipe.state_dict())
    assert [stage.get("steps_done") for stage in later.stages] == [2, None]


def test_a_version_1_checkpoint_exports():
    stored = version_1("sct-photo")
    folder, _ = export(Path("old"))
    weight = stored["recipe.objective.network.method.restore.weight"]
    assert torch.equal(load_recipe(folder).network.transform.restore.weight, weight.half().float())
    assert Stylizer(photo(), model=folder).paint(photo()).shape == photo().shape


@pytest.mark.parametrize(
    ("preset", "folder", "old", "new"),
    [
        ("art-12", SHIPPED / "art", "reaches.logarithms", "ranges.logarithms"),
        ("clips-2", SHIPPED / "art/clips", "reaches.logarithms", "ranges.logarithms"),
        ("photo-2", SHIPPED / "photo", "head.weight", "head.weight"),
        ("compact-two-stage", MODELS / "two-stage", "reader.1.weight", "reader.1.weight"),
        ("compact-end-to-end", MODELS / "end-to-end", "secret.patterns", "secret.patterns"),
    ],
)
def test_a_released_model_folder_starts_a_new_run(preset, folder, old, new):
    later = run(replace(PRESETS[preset](), **SMALL), "run", folder)
    stored = load_file(folder / "network.safetensors")[old].float()
    assert torch.equal(later.recipe.network.state_dict()[new], stored)
    assert not any("method" in stage for stage in later.stages)
