import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from samples import MODELS, photo, save

from underpaint import Model, Stylizer, UnderpaintError
from underpaint.models.folder import SHIPPED, read_manifest, write_manifest
from underpaint.models.manifest import TranslationManifest

FOLDERS = {
    "art": SHIPPED / "art",
    "clips": SHIPPED / "art" / "clips",
    "photo": SHIPPED / "photo",
    "two-stage": MODELS / "two-stage",
}
GRAPHS = {name: f"{name}.onnx" for name in ("measure", "describe", "survey", "paint")}
HIDING = {name: f"{name}.onnx" for name in ("hide", "decrypt", "restore", "restyle")}
VGG = {"meter": "vgg16-3ac358b8", "measures": 1932, "stride": 8, "margin": 64}
FLAGS_2 = {"mode": "art", "maps": False, "boosts": 0, "mixable": True, "format": 2}
FLAGS_3 = FLAGS_2 | {"key": "", "any_painting": False, "side": 0, "sturdy": False, "format": 3}
FLAGS_4 = FLAGS_3 | {"grain": False, "format": 4}
ADAIN = {"meter": "adain-1e07d4dc", "measures": 512, "stride": 4, "margin": 64, "graphs": GRAPHS}
# The cards that these folders had in earlier releases.
OLDER = {
    "art": VGG | FLAGS_4 | {"grain": True, "graphs": GRAPHS | {"frame": "frame.onnx"}},
    "clips": VGG
    | FLAGS_4
    | {"graphs": GRAPHS | {"measure": "../measure.onnx", "frame": "frame.onnx"}},
    "photo": VGG
    | FLAGS_2
    | {"mode": "photo", "maps": True, "boosts": 2}
    | {"graphs": GRAPHS | {"measure": "../art/measure.onnx"}},
    "two-stage": ADAIN
    | FLAGS_3
    | {"key": "7c20c2fe", "any_painting": True, "sturdy": True, "graphs": GRAPHS | HIDING},
}


def copy(name, older=False, without=None, **changes):
    """A copy of one folder alone, with a changed card."""
    folder = shutil.copytree(FOLDERS[name], Path("copy"), ignore=shutil.ignore_patterns("clips"))
    card = (
        OLDER[name] | {"training": []} if older else json.loads((folder / "card.json").read_text())
    )
    card = {key: value for key, value in (card | changes).items() if key != without}
    (folder / "card.json").write_text(json.dumps(card))
    return folder


def painting(folder, style=None):
    stylizer = Stylizer(photo(name="astronaut") if style is None else style, model=folder)
    return (stylizer.replace(palette=1) if stylizer.grades else stylizer).paint(photo())


@pytest.mark.parametrize("name", FOLDERS)
def test_an_older_card_becomes_today_s_manifest(name):
    expected = replace(read_manifest(FOLDERS[name]), checksums={}, training=[])
    assert Model(copy(name, older=True)).manifest == expected


def test_cards_of_format_1_and_of_a_model_without_styles_open():
    (card := copy("two-stage") / "card.json").write_text(
        json.dumps(ADAIN | {"format": 1, "training": []})
    )
    assert np.abs(painting("copy") - painting(FOLDERS["two-stage"]).astype(int)).mean() < 3
    graphs = {name: GRAPHS[name] for name in ("survey", "paint")}
    card.write_text(json.dumps(ADAIN | FLAGS_4 | {"meter": "", "measures": 0, "graphs": graphs}))
    assert read_manifest(card.parent) == TranslationManifest(stride=4, margin=64, graphs=graphs)


@pytest.mark.parametrize("name", FOLDERS)
def test_a_written_card_is_the_shipped_one(name):
    write_manifest(folder := copy(name), read_manifest(folder))
    assert (folder / "card.json").read_text() == (FOLDERS[name] / "card.json").read_text()


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"stride": 0}, "stride cannot be 0"),
        ({"stride": -8}, "stride"),
        ({"stride": "8"}, "stride"),
        ({"stride": 8.5}, "stride"),
        ({"stride": True}, "stride"),
        ({"margin": 10**6}, "margin"),
        ({"margin": None}, "margin"),
        ({"mode": "sketch"}, "mode"),
        ({"mixable": "no"}, "mixable"),
        ({"training": {}}, "training"),
        ({"colour": 1}, "has no colour"),
        ({"without": "stride"}, "lacks stride"),
        ({"without": "graphs"}, "lacks the graphs"),
        ({"graphs": {}}, "lacks the graphs"),
        ({"graphs": ["survey", "paint", "describe"]}, "graphs cannot"),
        ({"graphs": GRAPHS | {"paint": 1}}, "graphs cannot"),
        ({"graphs": {"describe": "describe.onnx", "paint": "paint.onnx"}}, "graphs survey"),
        ({"graphs": GRAPHS | {"paint": "gone.onnx"}}, "gone.onnx: no such file"),
        ({"format": "4"}, "no format"),
        ({"format": 99}, "newer"),
    ],
)
def test_a_wrong_card_gets_one_line(cli, older, changes, cause):
    given = save(photo(), "a.png"), "-s", "sea", "--model", copy("art", older, **changes)
    status, (line,) = cli("stylize", *given)
    assert (status, cause in line) == (1, True)


@pytest.mark.parametrize(
    "changes",
    [
        {"stride": 5},
        {"noise": False},
        {"graphs": GRAPHS | {"survey": "paint.onnx"}},
        {"graphs": GRAPHS | {"describe": "survey.onnx"}},
    ],
)
def test_a_card_that_misstates_its_graphs_gets_one_line(cli, changes):
    given = save(photo(99, 67), "a.png"), "-s", "sea", "--model", copy("art", **changes)
    status, (line,) = cli("stylize", *given)
    assert (status, line.startswith("underpaint: copy")) == (1, True)


def test_a_card_of_the_wrong_kind_is_refused():
    with pytest.raises(UnderpaintError, match="not of the kind"):
        painting(copy("photo", kind="painting", without="contrast_gains"), "sea")


@pytest.mark.parametrize("text", [None, "", "[]", "{", "\x00" * 99, '{"format": 5, "kind": []}'])
def test_what_is_no_card_is_named(text):
    if text is not None:
        Path("card.json").write_text(text)
    with pytest.raises(UnderpaintError, match="not a model"):
        Model(".")


def overwritten(data, start, patch):
    return data[:start] + patch + data[start + len(patch) :]


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("file", ["network.safetensors", "vgg.safetensors"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda x: overwritten(x, len(x) // 2, bytes(len(x) // 2)),
        lambda x: overwritten(x, 0, bytes(4096)),
        lambda x: overwritten(x, 300_001, bytes(65_536)),
        lambda x: overwritten(x, 300_000, np.random.default_rng(0).bytes(4096)),
        lambda x: x[:-100],
        lambda x: b"",
    ],
    ids=["half-zero", "header-zero", "block-zero", "garbled", "short", "empty"],
)
def test_damaged_weights_are_refused(older, file, damage):
    path = copy("art", older) / file
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UnderpaintError, match=f"{file}: is damaged"):
        Model("copy")


@pytest.mark.parametrize("file", ["network.safetensors", "paint.onnx"])
def test_with_checksums_one_wrong_bit_shows(file):
    data = bytearray((path := copy("photo") / file).read_bytes())
    data[-500] ^= 1
    path.write_bytes(data)
    with pytest.raises(UnderpaintError, match=f"{file}: is damaged"):
        Model("copy")


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("name", ["photo", "clips"])
def test_a_folder_copied_alone_paints_the_same(name, older):
    assert np.array_equal(painting(copy(name, older)), painting(FOLDERS[name]))


def test_a_folder_whose_encoder_is_not_shipped_names_what_it_needs():
    with pytest.raises(UnderpaintError, match=r"needs the measure\.onnx .* other-1234"):
        painting(copy("photo", encoder="other-1234"))
