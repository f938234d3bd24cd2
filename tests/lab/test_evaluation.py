import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from samples import EXAMPLES, MODELS, load, photo, save, video
from tiny import TINY
from torch import nn
from torchmetrics.functional.image import lpips as reference
from torchmetrics.image.fid import _compute_fid
from underpaint.lab.presets import paper

from underpaint import UnderpaintError
from underpaint.lab.evaluation import metrics
from underpaint.lab.evaluation.flow import Flow, temporal_loss
from underpaint.lab.nets.vgg import VGG


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    """Random weights in place of ImageNet's."""
    torch.manual_seed(0)
    weights = {}
    for (layer, *_), shape in zip(metrics.Sifid.LAYERS, [(8, 3), (8, 8), (8, 8)], strict=True):
        weights[f"{layer}.conv.weight"] = torch.randn(*shape, 3, 3) / 4
        weights |= {f"{layer}.bn.{k}": x for k, x in nn.BatchNorm2d(8).state_dict().items()}
    monkeypatch.setattr(metrics, "imagenet_weights", lambda _: weights)
    fixed = VGG("vgg16", metrics.Lpips.LAYERS).state_dict()
    monkeypatch.setattr(VGG, "load_imagenet", lambda vgg: vgg.load_state_dict(fixed))


def write_flow(path, vectors):
    path.parent.mkdir(parents=True, exist_ok=True)
    size = np.array(vectors.shape[1::-1], "<i4")
    path.write_bytes(b"PIEH" + size.tobytes() + vectors.astype("<f4").tobytes())


def pan(count):
    return [photo(64 + 2 * count, 48)[:, 2 * i : 2 * i + 64] for i in range(count)]


def test_frechet_is_that_of_torchmetrics():
    a, b = torch.randn(6, 500).double(), (torch.randn(6, 6) @ torch.rand(6, 400)).double()
    expected = _compute_fid(a.mean(1), a.cov(), b.mean(1), b.cov())
    assert metrics.frechet(a, b) == pytest.approx(float(expected), rel=1e-6)


def test_lpips_is_that_of_torchmetrics(monkeypatch):
    ours, layers = metrics.Lpips(), []
    for name, conv in ours.vgg.convs.items():
        layers += [nn.MaxPool2d(2)] * (name.endswith("_1") and bool(layers)) + [conv, nn.ReLU()]
    monkeypatch.setitem(sys.modules, "torchvision", None)
    monkeypatch.setattr(
        reference, "_get_tv_model_features", lambda *_, **__: nn.Sequential(*layers)
    )
    pictures = photo(), photo(name="astronaut")
    tensors = (torch.tensor(x).permute(2, 0, 1)[None] / 255 for x in pictures)
    expected = reference._LPIPS(net="vgg")(*tensors, normalize=True)
    assert ours(*pictures) == pytest.approx(expected.item(), rel=1e-3)


def test_simple_measures_by_hand():
    black, grey = np.zeros((16, 16, 3), np.uint8), np.full((16, 16, 3), 51, np.uint8)
    assert metrics.l2(black, grey) == pytest.approx(0.04)
    assert metrics.ssim(black, grey) == pytest.approx(1e-4 / (0.04 + 1e-4), rel=1e-2)
    half = Flow(np.zeros((16, 16, 2), np.float32), np.indices((16, 16))[0] < 4)
    assert temporal_loss(black, grey, half) == pytest.approx(100 * 0.2 * 0.5)


def test_flow_true_or_estimated_explains_a_pan():
    first, second = pan(2)
    vectors = np.broadcast_to([-2.0, 0], (48, 64, 2)).copy()
    vectors[5, 5] = 1e10
    write_flow(path := Path("a.flo"), vectors)
    assert temporal_loss(first, second, Flow.read(path, None, (64, 48))) == 0
    assert temporal_loss(first, second, Flow.estimate(first, second)) < 1
    with pytest.raises(UnderpaintError, match="another size"):
        Flow.read(path, None, (48, 64))
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UnderpaintError, match=r"not a \.flo"):
        Flow.read(path, None, (64, 48))


def test_a_model_and_its_written_results_score_alike(cli):
    Path("sintel/clean/alley").mkdir(parents=True)
    for i, frame in enumerate(pan(3)):
        save(frame, f"sintel/clean/alley/frame_{i}.png")
        write_flow(Path(f"sintel/flow/alley/frame_{i}.flo"), np.tile([-2, 0], (48, 64, 1)))
    inputs = [save(photo(64, 48), "a.png"), video("b.mp4", pan(11), range(0, 440, 40))]
    given = ["--content", "a.png", "--clips", "b.mp4", "sintel/clean"]
    given += ["--style", save(photo(64, 64, "astronaut"), "s.png")]
    assert cli("evaluate", *given, "--steady", "-o", "ours")[0] == 0
    assert "| Mean |" in cli.out

    for source, result in zip(inputs, ["out/a-s.png", "out/b-s/"], strict=True):
        cli("stylize", source, "--style", "s.png", "-o", result)
    status, (line,) = cli("evaluate", *given, "--results", "out", "-o", "theirs")
    assert (status, "no result called alley-s" in line) == (1, True)
    cli("stylize", "sintel/clean/alley", "--style", "s.png", "-o", "out/alley-s.apng")
    assert cli("evaluate", *given, "--results", "out", "-o", "theirs")[0] == 0

    ours, theirs = (json.loads(Path(f"{x}/scores.json").read_text()) for x in ("ours", "theirs"))
    assert ours["means"].pop("fps") > 0
    assert theirs["means"] == pytest.approx(ours["means"], rel=0.02)
    assert {"sifid", "ssim", "l2", "lpips_10", "temporal_10"} < set(ours["means"])
    alley, other = ours["cases"]["alley-s"], ours["cases"]["b-s"]
    assert (alley["flow"], alley["source_1"], other["flow"]) == ("true", 0, "estimated")
    assert load("ours/sheet-1.jpg").shape == (256, 3 * 256, 3)
    assert load("ours/heat-1.jpg").shape == (2 * 256, 4 * 256, 3)


def test_hiding_beats_painting_again_in_every_task(cli):
    styles = [save(photo(name=name), f"{name}.png") for name in ("starry_night", "astronaut")]
    given = "--content", EXAMPLES / "coffee.jpg", "--style", *styles, "--side", 128
    given, means = (*given, "--model", MODELS / "two-stage"), {}
    for way in ("hidden", "naive"):
        assert cli("evaluate", *given, "--reversal", way, "-o", way)[0] == 0
        means[way] = json.loads(Path(way, "scores.json").read_text())["means"]
    for task in ("reverse", "serial", "chain"):
        assert means["hidden"][f"{task}_ssim"] > means["naive"][f"{task}_ssim"]
        assert means["hidden"][f"{task}_l2"] < means["naive"][f"{task}_l2"]
    assert load("hidden/sheet-1.jpg").shape == (256, 9 * 256, 3)


def test_one_command_makes_a_table_and_does_not_repeat_itself(cli, monkeypatch):
    for name in ("cut_reduced", "cut_reduced_start"):
        monkeypatch.setattr(paper, name, lambda: replace(TINY["cut"], steps=1))
    for part in ("trainA", "trainB", "testA", "testB"):
        (folder := Path("data/horse2zebra", part)).mkdir(parents=True)
        shutil.copy(EXAMPLES / "coffee.jpg", folder)
    command = "reproduce", "ccpl-cut", "--data", "data", "--out", "study"
    assert cli(*command)[0] == 0
    table = cli.out
    assert [line.split(" | ")[0] for line in table.splitlines()[2:]] == ["| CUT", "| CUT + CCPL"]
    assert (cli(*command), cli.out) == ((0, []), table)
