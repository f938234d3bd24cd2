"""Masks that are drawn on the page, or loaded into it."""

import numpy as np
from browsing import fast
from playwright.sync_api import expect
from samples import error, load, photo, save

PICTURE = photo(192, 128)


def painted(result):
    """Whether the stripes at a quarter, a half and three quarters of the width are."""
    return [bool(error(result[:, x : x + 4], PICTURE[:, x : x + 4]) > 15) for x in (46, 94, 142)]


def test_drawing_erasing_undoing_and_inverting(user):
    user.open(PICTURE)
    user.draw(0.25)
    user.draw(0.75)
    user.draw(0.5, button="right")
    assert painted(user.preview()) == [True, False, True]
    user.press("Erase")
    user.draw(0.75)
    assert painted(load(user.download())) == [True, False, False]  # with no wait for the preview
    user.press("Invert")
    assert painted(user.preview()) == [False, True, True]
    user.press("Clear")
    assert user.sees(fast().paint(PICTURE))
    for _ in range(3):
        user.page.keyboard.press("Control+z")
    assert painted(user.preview()) == [True, False, True]


def test_a_pinch_draws_nothing(user):
    user.open(PICTURE)
    user.tab("mask")
    touch = user.page.context.new_cdp_session(user.page)
    fingers = [{"x": 200, "y": 300, "id": 0}, {"x": 300, "y": 300, "id": 1}]
    for kind, points in ("touchStart", fingers[:1]), ("touchStart", fingers), ("touchEnd", []):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(user.button("Undo")).to_be_disabled()
    for kind, points in ("touchStart", fingers[:1]), ("touchEnd", []):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(user.button("Undo")).to_be_enabled()


def test_two_styles_are_named_for_their_sides_and_can_be_swapped(user):
    user.open(PICTURE)
    user.control("style", "Mix several").check()
    user.press("gold")
    user.draw(0.25)
    user.control("mask", "One style inside").check()
    user.press("Swap")
    expect(user["#sides-text"]).to_have_text("Inside: gold. Outside: starry-night.")
    result, gold, starry = load(user.download()), fast("gold").paint(PICTURE), fast().paint(PICTURE)
    assert error(result[:, 100:], starry[:, 100:]) < error(result[:, 100:], gold[:, 100:]) / 2
    assert error(result[:, 44:52], gold[:, 44:52]) < error(result[:, 44:52], starry[:, 44:52])


def test_a_loaded_mask_is_read_as_the_command_line_reads_it(user, cli):
    left = np.broadcast_to(np.arange(192) < 70, (128, 192)).astype(np.uint8)
    masks = {
        "cut-out.png": np.dstack([PICTURE // 4, 255 * left]),
        "black-on-clear.png": np.dstack([0 * PICTURE, 255 * left]),
        "zero-one.png": left,
        "blue.png": np.dstack([0 * left, 0 * left, 255 * left]),
        "grey.tif": 255 * left[::2, ::2],
    }
    user.open(PICTURE)
    user.tab("mask")
    for name, mask in masks.items():
        user.drop(save(mask, name), "#masking")
        expect(user.button("Clear")).to_be_enabled()
        words = "--style", "starry-night", "--method", "fast", "--mask", name
        assert cli("stylize", "cup.png", *words, "-o", out := f"{name}.png")[0] == 0
        assert painted(result := load(user.download())) == [True, False, False], name
        assert error(result, load(out)) < 0.5, name
        user.press("Invert")
        assert painted(user.preview()) == [False, True, True], name
        user.press("Clear")

    user.drop(save(255 * left[:, :100], "narrow.png"), "#masking")
    expect(user["#mask-error"]).to_contain_text("narrow.png: 100x128 is another shape")
