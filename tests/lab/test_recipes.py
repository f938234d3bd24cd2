"""What holds for every recipe: resuming, sharing between processes, and export."""

import functools
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from safetensors.torch import load_file
from samples import error, load, photo, save, video
from tiny import TINY, run

from underpaint import Model, Style, Stylizer, UnderpaintError
from underpaint.lab.checkpoint import Checkpoint
from underpaint.lab.data import to_tensor
from underpaint.lab.export import export, write_model
from underpaint.lab.machine import cpu_has_bf16
from underpaint.lab.methods.sctnet.presets import sctnet, sctnet_photo
from underpaint.lab.registry import PRESETS, build, from_stage


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    """Calibrating on so few pictures leaves some axes to rounding, which threads change."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Gives each recipe's finished run, which is trained when it is first asked for."""
    folder = tmp_path_factory.mktemp("one")

    @functools.cache
    def finished(name):
        (one := run(TINY[name], folder / name)).train()
        return one

    return finished


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder, one_thread = tmp_path_factory.mktemp("two"), os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, tiny.__file__, folder], env=one_thread, check=True)
    return folder


@pytest.mark.parametrize("name", TINY)
def test_two_steps_and_a_resume_equal_four(name, runs):
    broken = run(TINY[name], "parts", save_every=2)

    def interrupt(_):
        if broken.step == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        broken.train(interrupt)
    resumed = run(TINY[name], "parts")
    assert resumed.step == 2
    resumed.train()
    parts, whole = (Checkpoint.read(one.folder).tensors for one in (resumed, runs(name)))
    torch.testing.assert_close(parts, whole, rtol=0, atol=0)


@pytest.mark.parametrize("name", TINY)
def test_two_processes_match_one_and_each_other(name, runs, shared):
    first, second = (load_file(shared / f"{name}-{rank}.safetensors") for rank in (0, 1))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    if name.endswith("published"):  # batch norm sees each process's samples alone
        return
    one, two = (
        json.loads((folder / "losses.jsonl").read_text())
        for folder in (runs(name).folder, shared / name)
    )
    slack = 0.2 if name in ("grain", "end-to-end") else 0.04  # these two round to 8 bits
    for loss in one.keys() - {"seconds"}:
        assert two[loss] == pytest.approx(one[loss], rel=slack, abs=0.01), loss


@pytest.mark.parametrize("name", TINY)
def test_in_bf16_pixels_coordinates_and_targets_stay_float32(name):
    if name == "end-to-end-published" and not cpu_has_bf16():
        pytest.skip("takes most of a minute in emulated bf16")
    trial, batches, kinds = (
        run(replace(TINY[name], steps=1), "run", precision="bf16-mixed"),
        [],
        set(),
    )
    trial.recipe.register_forward_pre_hook(lambda _, inputs: batches.append(inputs[0]))
    for module in trial.recipe.modules():
        if isinstance(module, torch.nn.Conv2d):
            module.register_forward_hook(lambda _, __, output: kinds.add(output.dtype))
    if not cpu_has_bf16():  # emulated, the sheet of samples would take up to a minute
        trial._save = lambda: None
    trial.train()
    assert torch.bfloat16 in kinds
    tensors = {key: x for key, x in batches[0].items() if torch.is_tensor(x)}
    rounded = {key for key, x in tensors.items() if x.dtype != torch.float32}
    # VGG's activations come out of bf16 convolutions, as those of the result do.
    assert all(re.match("content_relu|style_relu|feature|stroke_vectors", key) for key in rounded)


def test_an_exported_sanet_attends_to_every_place_of_a_large_style():
    """All of this style's red lies in rows that sampling every second one would skip."""
    recipe = build(replace(TINY["sanet"], shallow=False))
    write_model(recipe, [], Path("model"))
    style, weight = photo(512, 512, "astronaut"), np.full((512, 512), 255, np.uint8)
    style[np.arange(512) // 8 % 2 == 1] = 255, 0, 0
    code = Model("model", exact=True).measure(style, weight)
    with torch.no_grad():
        trained = recipe.network.describe(recipe.vgg(to_tensor([style], "cpu")))
    pooled, whole = (np.reshape(x, (1025, -1)) for x in (code, trained.numpy()))
    assert np.exp(pooled[-1]).sum() == pytest.approx(whole.shape[1], rel=1e-3)
    usual = Model("model").measure(style, weight).reshape(1025, -1)  # in bf16, where there is any
    assert np.exp(usual[-1]) == pytest.approx(4, rel=0.05)
    pooled = pooled[:-1, : 32 * 32].reshape(-1, 32, 32)
    expected = whole[:-1, : 64 * 64].reshape(-1, 32, 2, 32, 2).mean((2, 4))
    assert error(pooled, expected) < 1e-3 * np.abs(expected).mean()


@pytest.mark.parametrize("name", ["photo", "adain", "sanet", "linear"])
def test_an_exported_model_paints_as_torch_does(name, runs):
    folder, _ = export(runs(name).folder, Path("model"))
    content, style = photo(96, 64), photo(128, 128, "astronaut")
    recipe = runs(name).recipe.eval()
    with torch.no_grad():
        pair = recipe.analyse_content(to_tensor([content], "cpu"))
        expected = recipe.stylize(pair | recipe.analyse_style(to_tensor([style], "cpu")))
    expected = np.moveaxis(expected[0].clamp(0, 1).numpy() * 255, 0, 2)
    assert error(Stylizer(style, model=folder).paint(content), expected) < 2.5
    assert Stylizer(photo(3, 2), model=folder)(photo(5, 7)).size == (5, 7)
    if name == "sanet":
        with pytest.raises(UnderpaintError, match="cannot mix"):
            Stylizer([style, content], model=folder)
        # Its statistics are too many to save, so it measures the saved picture.
        Style.of(style, folder).save("mine.style")
        assert error(Stylizer("mine.style", model=folder).paint(content), expected) < 4


def test_a_cut_model_translates_pictures_and_video(runs, cli):
    export(runs("cut").folder, Path("model"))
    assert cli("translate", save(photo(), "a.png"), video("b.mp4"), "--model", "model")[0] == 0
    assert cli.out.split() == ["a-translated.png", "b-translated.mp4"]
    with torch.no_grad():
        expected, _ = runs("cut").recipe.network(to_tensor([photo()], "cpu"))
    assert error(load("a-translated.png"), expected[0].permute(1, 2, 0) * 255) < 2.5
    status, (line,) = cli("stylize", "a.png", "--style", "a.png", "--model", "model")
    assert (status, "takes no style" in line) == (1, True)


def test_runs_of_one_network_share_their_graphs(runs):
    other = run(replace(TINY["cut"], seed=1), "other")
    other.train()
    export(runs("cut").folder, Path("first"), Path("graphs"))
    _, differences = export(other.folder, Path("second"), Path("graphs"))
    assert max(differences.values()) < 0.005
    assert error(*(Stylizer(None, model=name).paint(photo()) for name in ("first", "second"))) > 5


def test_another_method_starts_from_a_run_s_decoder(runs):
    later, earlier = run(TINY["sanet"], "next", runs("adain").folder), runs("adain")
    ours, theirs = (one.recipe.network.decoder.state_dict() for one in (later, earlier))
    torch.testing.assert_close(ours, theirs)
    with pytest.raises(UnderpaintError, match="another shape"):
        run(TINY["sct"], "other", runs("cut").folder)


@pytest.mark.parametrize("name", PRESETS)
def test_presets_survive_a_checkpoint(name):
    stage = PRESETS[name]().to_stage()
    assert from_stage(stage).to_stage() == stage


def test_the_paper_s_schedule():
    settings = sctnet()
    rates = [settings.adam_rate * settings.rate(step) for step in (0, 20_000, 159_999)]
    assert rates == pytest.approx([1e-4, 5e-5, 1e-4 / 9], rel=1e-4)
    with pytest.raises(UnderpaintError, match="ccpl-layers"):
        replace(sctnet_photo(), ccpl_layers=4)
