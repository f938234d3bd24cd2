import json
from pathlib import Path

import numpy as np
import pytest
import torch
from samples import photo, save

from underpaint.engines.openvino import Graph
from underpaint.lab.faces import data, export, scoring, training
from underpaint.lab.faces.network import Block, Detector
from underpaint.render.faces import NETWORK, find_faces


@pytest.fixture
def photos():
    Path("photos").mkdir()
    save(photo(200, 200, "astronaut"), "photos/a.png")
    save(photo(120, 80, "rocket"), "photos/b.png")
    Path("labels.json").write_text(json.dumps({"a.png": [[0.35, 0.12, 0.53, 0.34, 0.9]]}))
    return data.load(Path("photos"), Path("labels.json"))


def test_labels_are_read_in_pixels_and_a_photo_is_held_out_or_not(photos):
    assert photos[0].faces == pytest.approx(np.array([[88, 46, 36, 44]]))
    assert photos[1].faces.shape == (0, 4)
    parts = (data.load(Path("photos"), Path("labels.json"), held) for held in (True, False))
    assert sum(map(len, parts)) == 2


def test_a_label_follows_its_face_through_the_augmentation(monkeypatch):
    monkeypatch.setattr(data, "_cover", lambda *_: None)
    monkeypatch.setattr(data, "_darken_skin", lambda x, *_: x)
    monkeypatch.setattr(data, "_relight", lambda x, _: x)
    pixels, random = np.zeros((200, 300, 3), np.uint8), np.random.default_rng(0)
    pixels[50:90, 110:150, 2] = 255
    square = data.Photo(pixels, np.array([[130.0, 70, 40, 40]]), np.ones(1))
    part, centre = square.part(square.faces[0, :2], np.array([30, 45]), np.array([60, 33]))
    for zoom in np.linspace(0.25, 1.2, 20):
        crop, (face,) = data.crop(data.View(part, centre + 5, zoom), random)
        rows, columns = np.nonzero(crop[..., 2] > 127)
        assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(tuple(face[:2]), abs=0.6)
        assert len(rows) ** 0.5 == pytest.approx(data.sizes(face), rel=0.15)


def test_targets_by_hand():
    maps = data.targets(np.array([[22.0, 35, 16, 32], [76, 76, 3, 3]]))
    assert maps[:, 4, 2] == pytest.approx([1, 0.25, -0.125, np.log(2), np.log(4), 1])
    assert np.argwhere(maps[5] == 0).tolist() == [[9, 9]]  # too small to count either way


def test_pruning_keeps_the_channels_that_matter():
    torch.manual_seed(0)
    whole, pruned = Block(4, 6, 4).eval(), Block(4, 3, 4).eval()
    whole.second[0].weight.data[:, ::2] = 0
    layers = {"conv1": whole.first[0], "bn1": whole.first[1]}
    layers |= {"conv2": whole.second[0], "bn2": whole.second[1]}
    pruned.load_pruned(torch.nn.ModuleDict(layers).state_dict(prefix="block."), "block")
    x = torch.randn(1, 4, 5, 5)
    torch.testing.assert_close(pruned(x), whole(x))


def test_training_lowers_the_loss_and_the_export_matches_at_another_size(photos, monkeypatch):
    for name, value in {"TILES": 2, "FACES": 3, "BATCH": 4}.items():
        monkeypatch.setattr(training, name, value)
    torch.manual_seed(0)
    losses = list(training.train(net := Detector(), photos, steps=12))
    assert np.mean(losses[-3:]) < 0.8 * np.mean(losses[:3])
    export.write_onnx(net, Path("faces.onnx"))
    picture = photo(32, 128)[None]
    (found,) = Graph(Path("faces.onnx"), exact=True)(picture)
    assert found == pytest.approx(net(torch.tensor(picture)).detach().numpy(), abs=0.02)


def test_scoring_counts_hits_misses_and_false_finds(photos):
    found, wrong = photos[0], data.Photo(photos[0].pixels, np.array([[20.0, 180, 10, 10]]), [1])
    scores = scoring.score(NETWORK, [found, wrong])
    assert (scores["recall, band from 16%"], scores["recall, band from  4%"]) == ((1, 1), (0, 1))
    assert scores["false finds per photo with faces"] == (len(find_faces(found.pixels)) - 0.5, 2)
