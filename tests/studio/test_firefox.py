"""The main flows, in Firefox."""

import numpy as np
import pytest
from browsing import fast, until
from playwright.sync_api import expect
from samples import error, frames_of, load, photo, psnr, video

from underpaint.bench.browser import firefox


@pytest.fixture(scope="module")
def browser():
    with firefox() as browser:
        yield browser


def test_a_picture_is_masked_kept_over_a_reload_hidden_and_restored(user):
    picture, own = photo(256, 192), photo(name="astronaut")
    user.open(picture)
    user.add_style(own)
    assert user.sees(fast(own).paint(picture))
    user.draw(0.25)
    user.control("adjust", "Strength").fill("80")
    preview = user.preview()
    assert (
        error(preview[:, 128:], picture[:, 128:]) < 6 < error(preview[:, 60:68], picture[:, 60:68])
    )
    user.reload()
    assert user.sees(preview)
    user.control("output", "Reversible").check()
    saved = user.download()
    assert error(load(saved), preview) < 8
    user.open(saved)
    assert psnr(load(user.download("Restore")), picture) > 30


def test_a_clip_is_cut_painted_and_played(user):
    user.open(video("a.mp4"))
    user["#start"].fill("4")
    user.control("output", "Format").select_option("webm")
    user.press("Paint the video")
    expect(user["#player"]).to_have_js_property("videoWidth", 96)
    assert len(frames_of(user.download("Save"))) == 6


def test_the_camera(user):
    user.press("Camera")
    user["#frame[data-shows=live]"].wait_for()
    first = user.pixels()
    until(lambda: not np.array_equal(user.pixels(), first))
    user.press("Take photo")
    expect(user["#source-name"]).to_contain_text("camera.png")
