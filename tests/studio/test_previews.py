"""The preview is the download, and a late reply never takes the place of a newer one."""

from pathlib import Path

import numpy as np
import pytest
from browsing import fast, until
from playwright.sync_api import expect
from samples import error, frames_of, load, photo, rgb, save, video

from underpaint import Stylizer
from underpaint.media.arrays import resize, size_of
from underpaint.studio import studio
from underpaint.studio.jobs import Job
from underpaint.studio.views import Views

# Delivers the reply to the next request that holds this text only on `window.release()`, even if
# the page has given it up, as when it was already on its way.
DELAY = """(text) => {
  const fetch = window.fetch;
  const released = new Promise((resolve) => (window.release = resolve));
  window.fetch = async (url, options) => {
    if (!`${url} ${options.body}`.includes(text)) return fetch(url, options);
    window.fetch = fetch;
    const response = await fetch(url, { ...options, signal: null });
    window.isHeld = true;
    await released;
    return response;
  };
}"""


def from_afar(pixels):
    return resize(pixels, (48, 32))


def test_brushwork_is_sketched_first_and_then_is_the_download_at_any_zoom(user, hold):
    user.open(picture := photo(1080, 720, "astronaut"))
    user.preview()
    _, free = hold(Views, "painting")
    user.choose("adjust", "Brushwork")
    user["#frame[data-shows=sketch]"].wait_for()
    sketch = user.pixels()
    free.set()
    preview, result = user.preview(), load(user.download())
    assert error(preview, resize(result, size_of(preview))) < 8
    assert (
        error(from_afar(sketch), from_afar(result)) < error(*map(from_afar, (picture, result))) / 2
    )
    user.press("100%")
    assert user.sees(result)
    assert user["#frame"].bounding_box()["width"] == 1080


def test_a_large_window_gets_a_sharper_preview(user):
    user.page.set_viewport_size({"width": 1600, "height": 640})
    user.open(picture := photo(1200, 800))
    for selector in ("#after", "#before"):
        expect(user[selector]).to_have_js_property("width", 1120)
    assert user.sees(resize(fast().paint(picture), (1120, 747)))


def test_the_finest_stroke_previews_as_it_downloads(user):
    user.open(photo(1200, 800))
    user.control("adjust", "Stroke size").fill("0.75")
    preview = user.preview()
    assert error(preview, resize(load(user.download()), size_of(preview))) < 6


@pytest.mark.parametrize("method", ["Brushwork", "Fast"])
def test_a_clip_s_preview_is_its_result_from_start_to_end(user, method):
    scenes = [np.zeros_like(photo())] * 3 + [photo()] * 4 + [photo(name="astronaut")] * 3
    user.open(video("a.mp4", scenes))
    user.preview()
    assert error(user.pixels("#before"), photo()) < 6  # and not the black that it starts with
    user.choose("adjust", method)
    user["#end"].fill("9")
    user["#start"].fill("7")
    preview = user.preview()
    user.press("Paint the video")
    frames = frames_of(user.download("Save"))
    assert len(frames) == 2
    assert error(from_afar(preview), from_afar(rgb(frames[0]))) < 5


def test_a_graded_clip_s_preview_has_the_grade_of_the_whole_span(user):
    user.open(video("a.mp4", [photo(name="rocket")] * 3 + [photo()] * 7))
    user.choose("style", "Photograph")
    user["#time"].fill("0")
    preview, frame = user.preview(), user.pixels("#before")
    user.press("Paint the video")
    result = from_afar(rgb(frames_of(user.download("Save"))[0]))
    alone = Stylizer("starry-night", mode="photo").paint(frame)
    assert error(from_afar(preview), result) < 3 < error(from_afar(alone), result)


def test_a_moving_mask_and_a_fade_preview_as_they_download(user):
    left = np.broadcast_to((np.arange(96) < 48)[:, None] * np.uint8(255), (64, 96, 3)).copy()
    user.open(video("a.mp4"))
    user.tab("mask")
    user.drop(video("matte.mp4", [left] * 3 + [~left] * 7), "#masking")
    user.press("Invert")
    user["#start"].fill("3")
    user["#time"].fill("5")
    user.control("adjust", "Fade the style in").fill("0.16")
    user.control("output", "Format").select_option("mov")
    user.control("output", "Codec").select_option("prores")
    preview = user.preview()
    assert error(preview[:, 52:], photo()[:, 52:]) < 6 < error(preview[:, :44], photo()[:, :44])
    user.press("Paint the video")
    expect(user["#unshown"]).to_be_visible()
    frames = frames_of(user.download("Save"))
    assert frames[0].format.name == "yuv422p10le"
    assert error(from_afar(preview), from_afar(rgb(frames[2]))) < 4


def test_tiles_show_their_styles_and_then_the_photo_in_them(user):
    tile = user[".tile"].first
    until(lambda: tile.locator("img").evaluate("(image) => image.naturalWidth") > 100)
    user.open(photo())
    expect(tile).to_contain_class("painted")
    assert error(user.pixels(".tile canvas >> nth=0"), fast().paint(photo())) < 6


@pytest.mark.parametrize("late", ['"kind":"painting"', '"kind":"original"', "role=source"])
def test_a_late_reply_about_another_picture_is_ignored(user, late, served):
    user.page.evaluate(DELAY, late)
    user.drop(save(photo(128, 128, "astronaut"), "first.png"))
    until(lambda: user.page.evaluate("window.isHeld"))
    user.open(photo())
    user.preview()
    user.page.evaluate("window.release()")
    until(lambda: len(served.studio.shelf.items) == 1)
    user.download()
    expect(user["#source-name"]).to_contain_text("cup.png")
    assert user.sees(fast().paint(photo()))
    assert error(user.pixels("#before"), photo()) < 6


def test_a_late_painting_in_other_settings_is_ignored(user):
    user.open(photo())
    user.preview()
    user.page.evaluate(DELAY, '"kind":"painting"')
    user.press("sea")
    until(lambda: user.page.evaluate("window.isHeld"))
    user.press("gold")
    user.preview()
    user.page.evaluate("window.release()")
    user.download()
    assert user.sees(fast("gold").paint(photo()))


@pytest.mark.parametrize("slow", ["reading", "restyling"])
def test_slow_work_on_one_picture_does_not_hold_up_or_replace_the_next(user, hold, slow, served):
    fast(reversible=True)(photo(160, 128)).save("art.png")
    reached, free = hold(studio, "facts_of") if slow == "reading" else hold(Job, "_work")
    user.drop("art.png")
    if slow == "restyling":
        user.press("Restyle")
    assert reached.wait(60)
    user.open(photo())
    user.preview()
    free.set()
    until(lambda: len(served.studio.shelf.items) == 1)
    assert user.download().name == "cup-starry-night.png"


def test_the_camera_paints_and_leaves_the_work_as_it_was(user):
    user.open(photo(160, 128))
    user.draw(0.25)
    user.control("output", "Format").select_option("webp")
    user.control("output", "Reversible").check()
    before, summary = user.preview(), user["#summary"].text_content()
    user.press("Camera")
    user["#frame[data-shows=live]"].wait_for()
    first = user.pixels()
    assert error(first, user.pixels("#before")) > 20
    until(lambda: not np.array_equal(user.pixels(), first))
    user.press("Camera")
    assert user.sees(before)
    expect(user["#summary"]).to_have_text(summary)

    user.control("adjust", "Strength").fill("0")
    user.press("Camera")
    user.press("Take photo")
    expect(user["#source-name"]).to_have_text("camera.png · 640 \u00d7 480")
    expect(user.button("Camera")).to_have_attribute("aria-pressed", "false")


def test_a_refused_camera_says_how_to_allow_it(user):
    user.page.evaluate("""() => {
      navigator.mediaDevices.getUserMedia = () => Promise.reject({ name: "NotAllowedError" });
    }""")
    user.press("Camera")
    expect(user["#stage-error"]).to_contain_text("Allow it with")
    expect(user["#welcome"]).to_be_visible()


def test_photo_mode_previews_as_it_downloads(user):
    user.open(photo())
    user.choose("style", "Photograph")
    user.control("adjust", "Automatic palette").uncheck()
    user["#palette"].fill("80")
    expected = Stylizer("starry-night", mode="photo", palette=0.8).paint(photo())
    assert user.sees(expected)
    assert error(load(user.download()), expected) < 0.5


def test_a_lut_is_a_style_that_can_be_kept(user, served):
    rows = (f"{1 - r} {1 - g} {1 - b}" for b in (0, 1) for g in (0, 1) for r in (0, 1))
    Path("negative.cube").write_text("\n".join(["LUT_3D_SIZE 2", *rows]))
    user.open(photo())
    user.drop("negative.cube", "#tiles")
    expect(user.page.get_by_label("Photograph", exact=True)).to_be_checked()
    assert user.sees(255 - photo())
    until(lambda: user[".tile img"].first.evaluate("(image) => image.naturalWidth"))
    user.press("Keep in the gallery")
    expect(user.button("Keep in the gallery")).to_be_hidden()
    assert error(load(user.download()), 255 - photo()) < 1
    (served.studio.gallery.folder / "negative.cube").unlink()
