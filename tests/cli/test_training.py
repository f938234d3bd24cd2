import pytest

from underpaint.cli import training
from underpaint.cli.flags import from_flags
from underpaint.lab.registry import PRESETS

FOLDERS = "--content", "a", "--style", "b", "--out", "c"


@pytest.fixture
def settings_of(cli, monkeypatch):
    found = []
    monkeypatch.setattr(
        training, "train", lambda x: found.append(from_flags(x, PRESETS[x.preset]()))
    )
    return lambda preset, *flags: cli("train", preset, *FOLDERS, *flags) and found.pop()


def test_without_flags_every_preset_is_itself(settings_of):
    assert all(settings_of(name) == preset() for name, preset in PRESETS.items())


def test_flags_change_a_preset(settings_of):
    flags = "--steps 7 --weights.ccpl 0.5 --content-sides 64 80 --no-pretrained --method adain"
    found = settings_of("reduced", *flags.split())
    changed = (
        found.steps,
        found.weights.ccpl,
        found.content_sides,
        found.pretrained,
        found.transform,
    )
    assert changed == (7, 0.5, (64, 80), False, "adain")


def test_the_presets_are_listed(cli):
    assert cli("train") == (0, [])
    assert set(PRESETS) <= set(cli.out.split())
