"""The main flows, in Firefox."""

import numpy as np
import pytest
from browsing import fast, until
from firefox import PROGRAM, firefox
from samples import error, frames_of, load, photo, psnr, save, video

pytestmark = pytest.mark.skipif(PROGRAM is None, reason="Firefox is not on the path")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as program:
        yield program


@pytest.fixture
def tab(program, served):
    program.open(served.url)
    program.click("nav [value=adjust]")
    program.click("label:has([value=fast])")
    yield program
    program.send("browsingContext.close", context=program.context)
    assert not program.errors


def test_a_picture_is_masked_kept_over_a_reload_hidden_and_restored(tab):
    picture, own = photo(256, 192), photo(name="astronaut")
    tab.give("#style-file", save(own, "own.png"))
    tab.find("#own-style:not([hidden])")
    tab.give("#source-file", save(picture, "cup.png"))
    assert error(tab.pixels(), fast(own).paint(picture)) < 6
    tab.click("nav [value=mask]")
    tab.click("#ink", (0, -150), (0, 150))
    preview = tab.pixels()
    beside, under = np.s_[:, :100], np.s_[80:110, 124:132]
    assert error(preview[beside], picture[beside]) < 6 < error(preview[under], picture[under])
    tab.reload()
    assert error(tab.pixels(), preview) < 1

    tab.click("nav [value=output]")
    tab.click("#reversible")
    saved = tab.download("#download", "cup-own.png")
    assert error(load(saved), preview) < 8
    tab.give("#source-file", saved)
    tab.find("#hidden:not([hidden])")
    assert psnr(load(tab.download("#restore", "cup-own-restored.png")), picture) > 30


def test_a_clip_is_trimmed_painted_and_played(tab):
    tab.give("#source-file", video("a.mp4"))
    tab.pixels()
    half = int(tab.read("#start", "clientWidth")) // 2
    tab.click("#track", (-half, 0), (-half // 2, 0), (-7, 0))  # from the start's thumb
    tab.click("nav [value=output]")
    tab.read("#format", "value = 'webm'")  # Firefox may lack H.264, which is the system's
    tab.read("#format", "dispatchEvent(new Event('input'))")
    tab.click("#download")
    until(lambda: tab.read("#player", "videoWidth") == 96)
    assert len(frames_of(tab.download("#result", "a-starry-night.webm"))) == 5


def test_the_camera(tab):
    tab.click("#camera")
    first = tab.pixels("live")
    until(lambda: not np.array_equal(tab.pixels("live"), first))
    tab.click("#snap")
    until(lambda: tab.read("#source-name", "textContent").startswith("camera.png"))
