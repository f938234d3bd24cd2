import functools
import json
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from samples import EXAMPLES, MODELS, load, photo, save, video
from torch import nn
from torchmetrics.functional.image import lpips as reference
from torchmetrics.image.fid import _compute_fid

from underpaint import UnderpaintError
from underpaint.lab.evaluation import metrics, painterly
from underpaint.lab.evaluation.cases import Case, Protocol
from underpaint.lab.evaluation.dinov2 import Dinov2
from underpaint.lab.evaluation.flow import Flow, temporal_loss
from underpaint.lab.nets import hub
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
    save_file(tiny_dinov2(), "dinov2.safetensors")
    monkeypatch.setattr(hub, "download", lambda *_: Path("dinov2.safetensors"))
    monkeypatch.setattr(painterly, "AREA", 96**2)


def tiny_dinov2(width=64):
    shapes = {
        "embeddings.cls_token": (1, 1, width),
        "embeddings.position_embeddings": (1, 5, width),
    }
    layers = {"embeddings.patch_embeddings.projection": (width, 3, 14, 14), "layernorm": (width,)}
    for block in ("encoder.layer.0", "encoder.layer.1"):
        shapes |= {f"{block}.layer_scale{i}.lambda1": (width,) for i in (1, 2)}
        layers |= {f"{block}.norm{i}": (width,) for i in (1, 2)}
        layers |= {f"{block}.mlp.fc{i}": (width, width) for i in (1, 2)}
        for name in ("attention.query", "attention.key", "attention.value", "output.dense"):
            layers[f"{block}.attention.{name}"] = width, width
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": (width,)}
    return {name: torch.randn(shape) / 4 for name, shape in shapes.items()}


def stripes(dark=(0, 0, 0), light=(255, 255, 255)):
    return np.array([dark, light], np.uint8)[np.indices((96, 96))[1] // 8 % 2]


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
    monkeypatch.setattr(torch, "load", functools.partial(torch.load, weights_only=False))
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


def test_dinov2_with_no_layer_scale_passes_each_patch_through():
    weights = {name: x * ("lambda" not in name) for name, x in tiny_dinov2().items()}
    imagenet_mean = torch.tensor([0.485, 0.456, 0.406])[:, None, None].expand(3, 28, 28)
    tokens = weights["embeddings.position_embeddings"][0, 1:]
    tokens = tokens + weights["embeddings.patch_embeddings.projection.bias"]
    norm = weights["layernorm.weight"], weights["layernorm.bias"]
    expected = nn.functional.layer_norm(tokens, [64], *norm, 1e-6)
    torch.testing.assert_close(Dinov2(weights)(imagenet_mean), expected.expand(2, 4, 64))


def test_chamfer_distance_by_hand():
    one, both = torch.tensor([[3.0, 0]]), torch.eye(2)
    assert painterly.chamfer_distance(one, both) == pytest.approx((0 + (0 + 1) / 2) / 2)


def test_brushwork_runs_from_the_photo_to_the_style_and_ignores_exposure():
    content, style, net = photo(96, 96), stripes(), Dinov2.small()
    assert painterly.brushwork(content, style, content, net) == pytest.approx(0, abs=0.01)
    assert painterly.brushwork(content, style, style, net) == pytest.approx(100, abs=0.01)
    assert painterly.brushwork(content, style, content // 2 + 90, net) == pytest.approx(0, abs=1)
    half = np.vstack([content[:48], style[48:]])
    assert 25 < painterly.brushwork(content, style, half, net) < 90


def test_outlines_compare_the_directions_of_edges_of_any_colour():
    upright, hue_alone = stripes(), stripes((200, 90, 90), (0, 145, 120))
    assert painterly.outlines(upright, upright) == pytest.approx(1)
    assert painterly.outlines(hue_alone, upright) == pytest.approx(1, abs=0.01)
    assert painterly.outlines(upright, upright.swapaxes(0, 1)) == pytest.approx(-1, abs=0.01)
    noise = np.random.default_rng(0).integers(256, size=upright.shape, dtype=np.uint8)
    assert painterly.outlines(upright, noise) == pytest.approx(0, abs=0.06)


def test_layout_and_palette_by_hand():
    content, black = photo(96, 96), np.zeros((96, 96, 3), np.uint8)
    assert painterly.layout(content, content // 2) == pytest.approx(1, abs=0.001)
    assert painterly.layout(content, 255 - content) == pytest.approx(-1, abs=0.001)
    assert painterly.palette(content, content[::-1].copy()) == pytest.approx(0)
    # Black and white are 100 apart, and on average a direction in space shows half of a distance.
    assert painterly.palette(black, black + 255) == pytest.approx(50, rel=0.1)


def test_empty_pictures_give_no_score_that_is_not_a_number():
    content, empty = photo(96, 96), np.full((96, 96, 3), 200, np.uint8)
    assert painterly.outlines(empty, content) is painterly.layout(empty, content) is None
    assert painterly.brushwork(content, content, empty, Dinov2.small()) is None
    assert painterly.outlines(content, empty) == pytest.approx(0, abs=1e-6)
    assert painterly.layout(content, empty) == 0


def test_area_scales_the_photo_and_not_the_style():
    case = Case(save(photo(90, 40), "a.png"), save(photo(), "s.png"), Protocol(area=0.0144))
    assert (case.read_content()[0].shape, case.read_style().shape) == ((80, 180, 3), (64, 96, 3))
    for wrong in ({"area": 0}, {"area": float("nan")}, {"area": 8e5}, {"area": 1, "side": 64}):
        with pytest.raises(UnderpaintError, match="area must be"):
            Protocol(**wrong)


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
    fast = "--method", "fast"
    assert cli("evaluate", *given, "--steady", *fast, "-o", "ours")[0] == 0
    assert "| Mean |" in cli.out

    for source, result in zip(inputs, ["out/a-s.png", "out/b-s/"], strict=True):
        cli("stylize", source, "--style", "s.png", *fast, "-o", result)
    status, (line,) = cli("evaluate", *given, "--results", "out", "-o", "theirs")
    assert (status, "no result called alley-s" in line) == (1, True)
    cli("stylize", "sintel/clean/alley", "--style", "s.png", *fast, "-o", "out/alley-s.apng")
    assert cli("evaluate", *given, "--results", "out", "-o", "theirs")[0] == 0

    ours, theirs = (json.loads(Path(f"{x}/scores.json").read_text()) for x in ("ours", "theirs"))
    assert ours["means"].pop("fps") > 0
    assert theirs["means"] == pytest.approx(ours["means"], rel=0.02)
    for case in ours["cases"].values():
        assert {"brushwork", "outlines", "layout", "palette"} < set(case)
    assert {"sifid", "ssim", "l2", "lpips_10", "temporal_10"} < set(ours["means"])
    alley, other = ours["cases"]["alley-s"], ours["cases"]["b-s"]
    assert (alley["flow"], alley["source_1"], other["flow"]) == ("true", 0, "estimated")
    assert load("ours/sheet-1.jpg").shape == (256, 3 * 256, 3)
    assert load("ours/heat-1.jpg").shape == (2 * 256, 4 * 256, 3)


def test_photos_are_scored_as_stylize_paints_them_at_that_area(cli):
    small, style = save(photo(32, 24), "a.png"), save(photo(64, 64, "starry_night"), "s.png")
    save(metrics.with_area(load(small), 64 * 48), "large.png")
    given = "--content", small, "--style", style, "--area", 64 * 48 / 1e6
    for name, method in {"default": (), "fast": ("--method", "fast")}.items():
        assert cli("stylize", "large.png", "-s", style, *method, "-o", f"{name}.png")[0] == 0
        assert cli("evaluate", *given, *method, "-o", name)[0] == 0
        means = json.loads(Path(name, "scores.json").read_text())["means"]
        assert means["l2"] == pytest.approx(metrics.l2(load("large.png"), load(f"{name}.png")))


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
