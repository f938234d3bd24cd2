import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from samples import EXAMPLES, error, load, photo

from underpaint import Stylizer, UnderpaintError
from underpaint.lab.checkpoint import Checkpoint
from underpaint.lab.data import to_tensor
from underpaint.lab.export import export
from underpaint.lab.loop import Machine, Run
from underpaint.lab.nets.vgg import measures
from underpaint.lab.presets import build
from underpaint.lab.presets.compact import tiny
from underpaint.lab.recipes.compact.settings import Weights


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
        expected = objective.stylize({"content": to_tensor([content], cpu), "measures": described})
    expected = np.moveaxis(expected[0].clamp(0, 1).numpy() * 255, 0, 2)
    assert error(Stylizer(style, model="run/model-4").paint(content), expected) < 2

    for start in ("run", "run/model-4"):
        later = run("next", Path(start), seed=1)
        assert [stage.get("steps_done") for stage in later.stages] == [4, None]
        inherited = later.recipe.objective.network.state_dict()
        torch.testing.assert_close(inherited, weights("run"), rtol=1e-3, atol=1e-4)
    with pytest.raises(UnderpaintError, match="another shape"):
        run("wide", Path("run"), hidden=16)


def test_grain_and_rounding_come_and_go_between_stages():
    run("plain").train()
    grained = run("grained", Path("plain"), stills=0.5, rounding=True, steps=8)
    first = grained.recipe.objective.network.state_dict()
    torch.testing.assert_close({name: first[name] for name in weights("plain")}, weights("plain"))
    grained.train()
    assert weights("grained")["reaches.logarithms"].all()  # each has been used, and has learned

    folder, differences = export(Path("grained"))
    assert "frame" in differences
    again = run("again", folder).recipe.objective.network
    assert (again.grain, again.reaches) == (None, None)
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
