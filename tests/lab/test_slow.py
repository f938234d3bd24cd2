"""Gatys's optimisation and WCT."""

import pytest
import torch
from samples import MODELS, PAINTING, VERSION_1, error, load, photo, save, video

from underpaint import Stylizer, UnderpaintError, inspect
from underpaint.lab.data import to_tensor
from underpaint.lab.losses.perceptual import gram_loss
from underpaint.lab.methods.gatys import Gatys
from underpaint.lab.methods.wct import whiten_and_colour
from underpaint.lab.nets.statistics import mean_and_covariance

STYLE = photo(64, 64, "starry_night")


def distance(pixels):
    ours, theirs = (Gatys(to_tensor([x], "cpu"), 1, True).grams for x in (pixels, STYLE))
    return sum(map(gram_loss, ours, theirs, strict=False))


@pytest.mark.parametrize(("method", "start"), [("gatys", 0), ("best", 1)])
def test_optimising_comes_nearer_the_style_than_its_start(method, start):
    before = Stylizer(STYLE, strength=start).paint(photo(70, 50))
    after = Stylizer(STYLE, method=method, steps=20).paint(photo(70, 50))
    assert after.shape == before.shape
    assert distance(after) < 0.7 * distance(before)


def test_gatys_passes_no_hidden_photo_on():
    art = Stylizer(STYLE, method="fast", reversible=True)(photo(128, 128))
    assert inspect(Stylizer(STYLE, method="gatys", steps=1)(art)) is None


def test_wct_gives_the_style_s_mean_and_covariance():
    torch.manual_seed(0)
    content, style = (
        torch.einsum(
            "ij,njhw->nihw", torch.randn(4, 4) + 4 * torch.eye(4), torch.randn(1, 4, 40, 40)
        )
        + shift
        for shift in (1, -2)
    )
    ours, theirs = map(mean_and_covariance, (whiten_and_colour(content, style), style))
    torch.testing.assert_close(ours, theirs, atol=0.1, rtol=0.02)


def test_wct_from_the_command_line(cli):
    words = "stylize", save(photo(), "a.png"), "-s", PAINTING, "--method", "wct", "-o", "b.png"
    status, (line,) = cli(*words)
    assert (status, "--model models/two-stage" in line) == (1, True)
    assert cli(*words, "--model", MODELS / "two-stage")[0] == 0
    assert error(load("b.png").mean((0, 1)), load(PAINTING).mean((0, 1))) < 20


def test_what_slow_methods_refuse():
    for style in (VERSION_1, [STYLE, STYLE]):
        with pytest.raises(UnderpaintError, match="one whole picture"):
            Stylizer(style, method="best")
    for options in ({"method": "slow"}, {"steps": 0}, {"method": "best", "mode": "photo"}):
        with pytest.raises(UnderpaintError, match="method"):
            Stylizer(STYLE, **options)
    best = Stylizer(STYLE, method="best", stroke="native")
    with pytest.raises(UnderpaintError, match="would flicker"):
        best.write(video("a.mp4"), "b.mp4")
    with pytest.raises(UnderpaintError, match="megapixels"):
        best.paint(photo(2000, 1200))
