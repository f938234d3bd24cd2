import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from samples import EXAMPLES, error, load, photo
from tiny import TINY

from underpaint import Stylizer, UnderpaintError
from underpaint.lab.checkpoint import Checkpoint
from underpaint.lab.data import to_tensor
from underpaint.lab.export import export
from underpaint.lab.methods.compact.settings import Weights
from underpaint.lab.methods.compact.style_encoder import style_statistics


def run(folder, start=None, **changes):
    return tiny.run(replace(TINY["compact"], **changes), folder, start, save_every=2)


def train(data=EXAMPLES, preset="tiny"):
    return "train", preset, "--content", data, "--style", data, "--out", "run"


def weights(folder):
    return Checkpoint.read(Path(folder)).under("recipe.network.")


def test_the_loss_falls():
    losses = []
    run("run", steps=24, style_pool=1, content_pool=1, style_reuse=99, content_reuse=99).train(
        lambda named: losses.append(sum(named.values()))
    )
    assert losses[-1] < 0.7 * losses[0]


def test_a_run_from_before_a_setting_existed_resumes_and_others_do_not():
    run("run").train()
    saved = Checkpoint.read(Path("run"))
    for newer in ("ccpl_layers", "anchors", "temperature", "stills", "clip_weights", "rounding"):
        del saved.stages[-1][newer]
    saved.write(Path("run"))
    assert run("run").step == 4
    with pytest.raises(UnderpaintError, match=r"other settings \(batch\)"):
        run("run", batch=1)


def test_a_non_finite_loss_stops_with_the_last_good_checkpoint():
    doomed = run("run")

    def poison(_):
        if doomed.step == 3:
            doomed.recipe.network.exit.bias.data.fill_(torch.nan)

    with pytest.raises(UnderpaintError, match="not finite at step 4"):
        doomed.train(poison)
    saved = Checkpoint.read(Path("run"))
    assert (saved.step, saved.is_finite()) == (2, True)


@pytest.mark.parametrize("workers", [0, 1])
def test_unreadable_pictures_are_skipped_and_counted(workers, cli):
    shutil.copytree(EXAMPLES, "data")
    for i in range(3):
        Path(f"data/cut{i}.jpg").write_bytes((EXAMPLES / "coffee.jpg").read_bytes()[:2000])
    status, lines = cli(*train("data"), "--workers", workers)
    assert (status, lines[-1]) == (0, "4 steps done; 3 unreadable pictures skipped")
    log = json.loads(Path("run/losses.jsonl").read_text())
    assert {"step", "skipped", "content", "style", "ccpl"} < set(log)
    assert load("run/samples/0000004.jpg").shape == (3 * 32, 6 * 32, 3)


def test_a_worker_that_finds_no_readable_picture_gives_one_line(cli):
    Path("data").mkdir()
    Path("data/a.jpg").write_bytes(b"not a picture")
    status, lines = cli(*train("data", "cut-reduced"), "--workers", 1)
    assert (status, lines) == (1, ["underpaint: data: none of its pictures can be read"])


def test_workers_and_a_resume_give_the_same_batches():
    settings = replace(TINY["grain"], steps=9, style_reuse=2, content_reuse=1, backdrops=0.5)
    alone, resumed = list(tiny.run(settings, "a").batches()), tiny.run(settings, "b", workers=1)
    resumed.step = 3
    torch.testing.assert_close(list(resumed.batches()), alone[3:], rtol=0, atol=0)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--accelerator cuda --devices 99", "needs 99 CUDA GPUs"),
        ("--accelerator mps", "choose auto, cpu or cuda"),
        ("--accelerator cpu --devices 3", "cannot be shared by 3"),
        ("--accelerator cpu --nodes 2", "--nodes needs"),
        ("--devices 0", "at least 1"),
        ("--save-every 0", "at least 1"),
        ("--style-pool 0", "at least 1"),
        ("--content-sides 48 32", "in order"),
    ],
)
def test_a_run_that_cannot_work_gets_one_line(flags, complaint, cli, monkeypatch):
    monkeypatch.delenv("MASTER_PORT", raising=False)
    status, (line,) = cli(*train(), *flags.split())
    assert (status, complaint in line, Path("run").exists()) == (1, True, False)


def test_cuda_without_a_gpu_gets_one_line(cli, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert cli(*train(), "--accelerator", "cuda") == (
        1,
        ["underpaint: this run needs 1 CUDA GPU, and this torch finds none"],
    )


@pytest.mark.parametrize("flag", ["--transform", "--method"])
def test_the_transform_has_two_flags(flag, cli):
    status, (line,) = cli(*train(preset="reduced"), flag, "nothing")
    assert (status, "nothing: not a transform" in line) == (1, True)


def test_in_bf16_a_perfectly_steady_network_has_no_equivariance_loss(monkeypatch):
    settings = replace(TINY["compact"], steps=1, crop=192, motion=2.5)
    trial, found = tiny.run(settings, "run", precision="bf16-mixed"), []
    zero = 0 * trial.recipe.network.exit.bias.sum()
    monkeypatch.setattr("underpaint.lab.methods.compact.recipe.SENSOR_NOISE", 0)
    monkeypatch.setattr(trial.recipe.network, "survey", lambda x, *_, **__: (x + zero, None))
    monkeypatch.setattr(trial.recipe.network, "paint", lambda x, *_: x)
    trial.train(found.append)
    assert 255 * found[0]["shift"] / settings.weights.shift < 0.001


def test_a_pickle_is_no_checkpoint(cli):
    Path("run").mkdir()
    torch.save({}, "run/checkpoint.safetensors")
    status, (line,) = cli("export", "run")
    assert (status, "no readable checkpoint" in line) == (1, True)


def test_an_exported_model_paints_as_torch_does_and_trains_on(cli):
    trained = run("run", colour_match=0.5)
    trained.train()
    assert cli("export", "run")[0] == 0
    assert cli.out == "run/model-4\n"
    content, style = photo(512, 384), photo(256, 256, "astronaut")
    recipe, cpu = trained.recipe, torch.device("cpu")
    with torch.no_grad():
        painting = to_tensor([style], cpu)
        described = style_statistics(painting, recipe.vgg(painting).values())
        expected = recipe.stylize({"content": to_tensor([content], cpu), "statistics": described})
    expected = np.moveaxis(expected[0].clamp(0, 1).numpy() * 255, 0, 2)
    assert error(Stylizer(style, model="run/model-4").paint(content), expected) < 2

    for start in ("run", "run/model-4"):
        later = run("next", Path(start), seed=1)
        assert [stage.get("steps_done") for stage in later.stages] == [4, None]
        inherited = later.recipe.network.state_dict()
        torch.testing.assert_close(inherited, weights("run"), rtol=1e-3, atol=1e-4)
    with pytest.raises(UnderpaintError, match="another shape"):
        run("wide", Path("run"), hidden=16)


def test_grain_and_rounding_come_and_go_between_stages():
    run("plain").train()
    grained = run("grained", Path("plain"), stills=0.5, rounding=True, steps=8)
    first = grained.recipe.network.state_dict()
    torch.testing.assert_close({name: first[name] for name in weights("plain")}, weights("plain"))
    grained.train()
    assert weights("grained")["ranges.logarithms"].all()  # each has been used, and has learned

    folder, differences = export(Path("grained"))
    assert "frame" in differences
    again = run("again", folder).recipe.network
    assert (again.grain, again.ranges) == (None, None)
    torch.testing.assert_close(
        again.entry.weight, weights("grained")["entry.weight"], rtol=1e-3, atol=1e-4
    )


def test_a_later_stage_may_have_fewer_blocks_but_not_more():
    run("deep", stills=0.5, weights=Weights(marks=1), backdrops=1).train()
    run("lean", Path("deep"), depths=(1, 1, 0), rounding=True).train()
    assert not any(name.startswith("blocks.") for name in weights("lean"))
    with pytest.raises(UnderpaintError, match="another shape"):
        run("again", Path("lean"))
    with pytest.raises(UnderpaintError, match="another shape"):
        run("other", Path("lean"), depths=(0, 0, 0), widths=(8, 16, 16))
