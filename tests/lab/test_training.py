import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from samples import EXAMPLES, error, load, photo

from underpaint import Stylizer, UnderpaintError
from underpaint.lab.checkpoint import Checkpoint
from underpaint.lab.data import to_tensor
from underpaint.lab.loop import Machine, Run
from underpaint.lab.nets.vgg import measures
from underpaint.lab.presets import build, tiny

DATA = ["--content", EXAMPLES, "--style", EXAMPLES]


def run(folder, start=None, **changes):
    recipe = build(replace(tiny(), **changes))
    recipe.open(EXAMPLES, EXAMPLES)
    return Run(recipe, Path(folder), Machine("cpu", precision="32-true", save_every=2), start)


def weights(folder):
    return Checkpoint.read(Path(folder)).under("recipe.objective.network.")


def test_the_loss_falls():
    losses = []
    run("run", steps=24, style_pool=1, content_pool=1, style_reuse=99, content_reuse=99).train(
        lambda named: losses.append(sum(named.values()))
    )
    assert losses[-1] < 0.7 * losses[0]


def test_a_resumed_run_equals_an_unbroken_one():
    run("whole").train()
    broken = run("parts")

    def interrupt(_):
        if broken.step == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        broken.train(interrupt)
    resumed = run("parts")
    assert resumed.step == 2
    resumed.train()
    torch.testing.assert_close(weights("parts"), weights("whole"), rtol=0, atol=0)
    with pytest.raises(UnderpaintError, match=r"other settings \(batch\)"):
        run("parts", batch=1)


def test_a_non_finite_loss_stops_with_the_last_good_checkpoint():
    doomed = run("run")

    def poison(_):
        if doomed.step == 3:
            doomed.recipe.objective.network.exit.bias.data.fill_(torch.nan)

    with pytest.raises(UnderpaintError, match="not finite at step 4"):
        doomed.train(poison)
    saved = Checkpoint.read(Path("run"))
    assert (saved.step, saved.is_finite()) == (2, True)


def test_unreadable_pictures_are_skipped_and_counted(cli):
    shutil.copytree(EXAMPLES, "data")
    for i in range(3):
        Path(f"data/cut{i}.jpg").write_bytes((EXAMPLES / "coffee.jpg").read_bytes()[:2000])
    status, lines = cli("train", "tiny", "--content", "data", "--style", "data", "--out", "run")
    assert (status, lines[-1]) == (0, "4 steps done; 3 unreadable pictures skipped")
    log = json.loads(Path("run/losses.jsonl").read_text())
    assert {"step", "skipped", "content", "style", "ccpl"} < set(log)
    assert load("run/samples/0000004.jpg").shape == (3 * 32, 6 * 32, 3)


def test_a_pickle_is_no_checkpoint(cli):
    Path("run").mkdir()
    torch.save({}, "run/checkpoint.safetensors")
    status, (line,) = cli("export", "run")
    assert (status, "no readable checkpoint" in line) == (1, True)


def test_two_processes_match_one():
    run("one").train()
    options = "--out two --accelerator cpu --devices 2 --precision 32-true".split()
    subprocess.run(
        [sys.executable, "-m", "underpaint", "train", "tiny", *DATA, *options], check=True
    )
    one, two = (json.loads(Path(f"{name}/losses.jsonl").read_text()) for name in ("one", "two"))
    for loss in ("content", "style", "gram", "ccpl"):
        assert two[loss] == pytest.approx(one[loss], rel=0.02)


def test_an_exported_model_paints_as_torch_does_and_trains_on(cli):
    trained = run("run", colour_match=0.5)
    trained.train()
    assert cli("export", "run")[0] == 0
    assert cli.out == "run/model-4\n"
    content, style = photo(512, 384), photo(256, 256, "astronaut")
    objective, cpu = trained.recipe.objective, torch.device("cpu")
    with torch.no_grad():
        painting = to_tensor([style], cpu)
        described = measures(painting, objective.vgg(painting).values())
        expected, _ = objective.stylize(to_tensor([content], cpu), described)
    expected = np.moveaxis(expected[0].clamp(0, 1).numpy() * 255, 0, 2)
    assert error(Stylizer(style, model="run/model-4").paint(content), expected) < 2

    for start in ("run", "run/model-4"):
        later = run("next", Path(start), seed=1)
        assert [stage.get("steps_done") for stage in later.stages] == [4, None]
        inherited = later.recipe.objective.network.state_dict()
        torch.testing.assert_close(inherited, weights("run"), rtol=1e-3, atol=1e-4)
    with pytest.raises(UnderpaintError, match="another shape"):
        run("wide", Path("run"), hidden=16)
