"""Each `reproduce` study, with arms of one step and a few tiny pictures.

Tracing graphs takes longer than all the rest. So the studies with many arms train each, but score
a released model of its kind in its place. Two go the whole way, and test_recipes.py tests export.
"""

import functools
import math
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import pytest
import torch
from samples import MODELS, load, photo, save
from tiny import TINY
from torch import nn

from underpaint import Model
from underpaint.lab.checkpoint import Checkpoint
from underpaint.lab.evaluation import cases, metrics
from underpaint.lab.methods.cut import presets as cut_presets
from underpaint.lab.methods.sctnet import presets
from underpaint.lab.nets.vgg import VGG
from underpaint.lab.studies import ccpl, hiding
from underpaint.lab.studies.runner import Runner

SHRUNK = {"steps": 1, "batch": 1, "crop": 48, "style_crop": 48, "narrow": 32, "pretrained": False}
SHRUNK |= {"content_pool": 1, "style_pool": 1, "width": 4, "blocks": 2}


@functools.cache
def two_stage():
    return Model(MODELS / "two-stage", any_size=True)


class TinyRunner(Runner):
    def train(self, name, settings, folders, start=None):
        changes = {key: x for key, x in SHRUNK.items() if key in asdict(settings)}
        return super().train(name, replace(settings, **changes), folders, start)

    def model(self, run, graphs=None):
        return two_stage()


@pytest.fixture(scope="module", autouse=True)
def _small_and_offline():
    torch.manual_seed(0)
    inception = {}
    for (layer, *_), inputs in zip(metrics.Sifid.LAYERS, (3, 8, 8), strict=True):
        inception[f"{layer}.conv.weight"] = torch.randn(8, inputs, 3, 3) / 4
        inception |= {f"{layer}.bn.{k}": x for k, x in nn.BatchNorm2d(8).state_dict().items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metrics, "imagenet_weights", lambda _: inception)
        patch.setattr(VGG, "load_imagenet", lambda _: None)
        patch.setattr(metrics, "Lpips", functools.cache(metrics.Lpips))
        patch.setattr(cases, "CHAIN", 2)
        patch.setattr(ccpl, "REDUCED_SIDE", 32)
        patch.setattr(ccpl, "PAN", 11)
        patch.setattr(hiding, "SIDE", 128)
        patch.setattr(hiding, "GATYS_STEPS", 1)
        yield


@pytest.fixture
def runner():
    files = {
        "coffee": ["photos/a", "eval/photos/a", "eval/photo_pairs/1_content"],
        "starry_night": ["paintings/b", "eval/paintings/b"],
        "astronaut": ["eval/paintings/c", "eval/photo_pairs/1_reference"],
    }
    files["coffee"] += [f"eval/videos/clip/{i:02}" for i in range(11)]
    for picture, names in files.items():
        for name in names:
            (path := Path("data", f"{name}.png")).parent.mkdir(parents=True, exist_ok=True)
            save(photo(64, 48, picture), path)
    return TinyRunner(Path("data"), Path("study"), models=MODELS)


def labels(table):
    """The names of a table's rows, each of which must have a number in every column."""
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    assert all(math.isfinite(float(cell.split()[0])) for row in rows for cell in row[1:])
    return [row[0] for row in rows]


def trained(name):
    """The settings of an arm's last stage, and how many stages came before it."""
    *earlier, last = Checkpoint.read(Path("study", name)).stages
    return last | {"earlier": len(earlier)}


def test_ccpl_table_1(runner):
    assert labels(ccpl.table_1(runner)) == list(ccpl.TABLE_1)
    for transform in ccpl.NAMES:
        plain = trained(transform)
        assert (plain["transform"], plain["ccpl_layers"], plain["earlier"]) == (transform, 0, 1)
        assert trained(f"{transform}-ccpl") == plain | {"ccpl_layers": 3}


def test_ccpl_table_2(runner):
    assert labels(table := ccpl.table_2(runner)) == list(ccpl.TABLE_2)
    assert trained("photo-ccpl") == trained("photo") | {"ccpl_layers": 3, "mode": "photo"}
    assert Path("study/table-2.md").read_text(encoding="utf-8") == table


def test_ccpl_table_3(runner, monkeypatch):
    monkeypatch.setattr(presets, "sctnet", lambda: TINY["adain"])
    monkeypatch.setattr(ccpl, "NAMES", {"adain": "AdaIN"})
    monkeypatch.setattr(ccpl, "SIDES", (32,))
    assert labels(ccpl.table_3(runner)) == ["AdaIN", "Underpaint"]


def test_ccpl_figure_8(runner):
    assert len(labels(ccpl.figure_8(runner))) == 5 + 4 + 4
    assert len(list(Path("study").glob("ablation-*"))) == 11  # the three sweeps share one arm
    assert load("study/figure-8.png").std() > 10


def test_ccpl_normalised(runner):
    assert labels(ccpl.normalised(runner)) == ["Means and deviations", "L_nor"]
    weights = trained("sct-normalised")["weights"]
    assert weights["normalised"] > weights["style"] == 0


def test_ccpl_cut_from_the_command_line_does_not_repeat_itself(cli, monkeypatch):
    for name in ("cut_reduced", "cut_reduced_start"):
        monkeypatch.setattr(cut_presets, name, lambda: replace(TINY["cut"], steps=1))
    monkeypatch.setattr(ccpl, "CUT_ARMS", [("generator", 0), ("vgg", 0.5)])
    monkeypatch.setattr(ccpl, "CUT_SEEDS", (1, 2))
    save(photo(), "a.png")
    for part in ("trainA", "trainB", "testA", "testB"):
        (folder := Path("data/horse2zebra", part)).mkdir(parents=True)
        shutil.copy("a.png", folder)
    command = "reproduce", "ccpl-cut", "--data", "data", "--out", "study"
    assert cli(*command)[0] == 0
    assert labels(table := cli.out) == ["CUT", "CCPL 0.5 on vgg"]
    assert table.count("±") == 2 * 5
    assert [trained(f"cut-vgg-0.5-{seed}")["seed"] for seed in (1, 2)] == [1, 2]
    assert (cli(*command), cli.out) == ((0, []), table)


def test_hiding_table_1(runner):
    rows = labels(hiding.table_1(runner))
    assert rows[1:] == ["AdaIN", "AdaIN + cycle", "Two-stage", "End-to-end", "Underpaint's default"]
    assert [trained(name)["weights"]["cycle"] for name in ("adain", "adain-cycle")] == [0, 100]


def test_hiding_tables_2_to_5(runner):
    assert labels(hiding.tables_2_to_5(runner)) == [
        x for x in hiding.PAPER if x.startswith("Table")
    ]
    assert trained("no-inverter") == trained("short-end-to-end") | {"inverter": False}
    assert trained("adversary")["weights"]["adversary"] > 0


def test_hiding_figure_10(runner):
    assert len(labels(hiding.figure_10(runner))) == 4 * 2
    assert trained("fixed")["recipe"] == "fixed"
