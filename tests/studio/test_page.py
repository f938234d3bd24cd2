"""The page in headless Chromium."""

import base64
import io
import time
from pathlib import Path

import av
import numpy as np
import pytest
from playwright.sync_api import expect
from samples import PAINTING, error, load, photo, psnr, save, video

from underpaint import Style, Stylizer, restore, style_names
from underpaint.bench.browser import chromium

expect.set_options(timeout=60_000)

DROP = """([selector, name, data, kind]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
  const event = kind === "drop"
    ? new DragEvent(kind, { dataTransfer: transfer, bubbles: true })
    : new ClipboardEvent(kind, { clipboardData: transfer, bubbles: true });
  document.querySelector(selector).dispatchEvent(event);
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, served):
    problems = []
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda failure: problems.append(failure))
        page.on("request", lambda r: r.url.startswith(served.url) or problems.append(r.url))
        page.goto(served.url)
        page.locator("body[data-ready]").wait_for()
        yield page
    assert not problems


def give(page, path, where="#stage", name=None, kind="drop"):
    data = base64.b64encode(Path(path).read_bytes()).decode()
    page.evaluate(DROP, [where, name or Path(path).name, data, kind])


def canvas(page, selector="#after"):
    url = page.locator(selector).evaluate("(canvas) => canvas.toDataURL()")
    return load(io.BytesIO(base64.b64decode(url.partition(",")[2])))[..., :3]


def shows(page, wanted, selector="#after"):
    """Waits until the canvas passes a test, or is like these pixels but for JPEG's loss."""
    for _ in range(600):
        found = canvas(page, selector)
        if (
            wanted(found)
            if callable(wanted)
            else found.shape == wanted.shape and error(found, wanted) < 6
        ):
            return
        time.sleep(0.1)
    pytest.fail(f"{selector} never showed what it should")


def download(page, button):
    with page.expect_download() as coming:
        page.get_by_role("button", name=button, exact=True).click()
    coming.value.save_as(path := Path("saved", coming.value.suggested_filename))
    return path


def test_a_picture_with_every_control(page):
    picture, own = photo(192, 128), photo(name="astronaut")
    give(page, save(picture, "cup.png"), kind="paste")
    shows(page, Stylizer("starry-night").paint(picture))
    shows(page, Stylizer(style_names()[0]).paint(picture), "button.tile canvas >> nth=0")

    page.get_by_label("Mix several").check()
    give(page, save(own, "own.png"), "#styles")
    page.get_by_label("Share of own").fill("100")
    page.get_by_label("Strength").fill("80")
    page.get_by_label("Stroke size").fill("2")
    page.get_by_label("Keep the photo's colours").press("Space")
    options = {"weights": [1, 2], "strength": 0.8, "stroke": 2, "keep_colors": True}
    shows(page, expected := Stylizer(["starry-night", own], **options).paint(picture))
    saved = download(page, "Download")
    assert saved.name == "cup-starry-night+own.png"
    assert error(load(saved), expected) < 0.5

    page.get_by_role("button", name="starry-night").click()
    assert Style.of(download(page, "Save this style")).jpeg == Style.of(own).jpeg
    page.get_by_text("Photograph").click()
    assert "LUT_3D_SIZE 33" in download(page, "Download LUT").read_text()


def test_a_mask_is_drawn_with_the_pointer(page):
    give(page, save(picture := photo(192, 128), "cup.png"))
    page.get_by_role("button", name="Draw").click()
    box = page.locator("#mask").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] - 2, steps=3)
    page.mouse.up()

    def is_masked(x):
        return (
            error(x[:, 96:], picture[:, 96:]) < 6
            and error(x[100:, 44:52], picture[100:, 44:52]) > 20
        )

    shows(page, lambda x: x.shape == picture.shape and is_masked(x))
    assert is_masked(load(download(page, "Download")))
    page.get_by_role("button", name="Clear").click()
    shows(page, Stylizer("starry-night").paint(picture))


def test_a_video_can_be_cancelled_and_plays_with_sound(page, served):
    give(page, video("long.mp4", times=range(0, 120_000, 40), options={"preset": "ultrafast"}))
    page.get_by_role("button", name="Paint the video").click()
    expect(page.locator("#time-left")).to_contain_text("left")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#job")).to_be_hidden()
    expect(page.locator("#result")).to_be_hidden()

    give(page, video("short.mp4", audio=["aac"]))
    expect(page.locator("#source-name")).to_contain_text("short")
    page.get_by_role("button", name="Paint the video").click()
    player = page.locator("#player")
    expect(player).to_be_visible()
    player.evaluate("(video) => video.play()")
    expect(player).to_have_js_property("ended", True)
    assert player.evaluate("(video) => video.webkitAudioDecodedByteCount") > 0
    with page.expect_download() as coming:
        page.get_by_role("link", name="Save short-starry-night.mp4").click()
    with av.open(coming.value.path()) as result:
        assert len(list(result.decode(video=0))) == 10


def test_the_camera(page):
    page.get_by_role("button", name="Camera").click()
    shows(page, lambda x: x.shape == (480, 640, 3) and error(x, canvas(page, "#before")) > 20)
    first = canvas(page)
    shows(page, lambda x: not np.array_equal(x, first))
    page.get_by_label("Strength").fill("0")
    shows(page, lambda x: error(x, canvas(page, "#before")) < 8)
    page.get_by_role("button", name="Take photo").click()
    expect(page.locator("#source-name")).to_have_text("camera.png · 640 \u00d7 480")
    expect(page.get_by_role("button", name="Camera")).to_have_attribute("aria-pressed", "false")


def test_hiding_restoring_and_restyling(page):
    give(page, save(picture := photo(256, 192), "cup.png"))
    page.get_by_label("Reversible").check()
    page.get_by_label("Passphrase (optional)").fill("secret")
    give(page, download(page, "Download"))
    page.get_by_label("Its passphrase").fill("wrong")
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#hidden-error")).to_contain_text("assphrase")
    page.get_by_label("Its passphrase").fill("secret")
    restored = load(download(page, "Restore"))
    assert psnr(restored, picture) > 30

    page.get_by_role("button", name="Restyle").click()
    shows(page, restored, "#before")
    page.get_by_role("button", name=style_names()[0]).click()
    assert np.array_equal(restore(download(page, "Download"), "secret"), restored)


def test_a_bad_file_is_explained_beside_its_cause_and_loses_nothing(page):
    give(page, save(photo(), "good.png"))
    shows(page, painting := Stylizer("starry-night").paint(photo()))
    Path("cut.jpg").write_bytes(PAINTING.read_bytes()[:3000])
    Path("huge.jpg").write_bytes(bytes(3_000_001))
    give(page, "cut.jpg")
    expect(page.locator("#source-error")).to_contain_text("cut.jpg: Damaged or cut short")
    page.get_by_label("Add or drop your own").set_input_files("huge.jpg")
    expect(page.locator("#style-error")).to_have_text("huge.jpg: This is over the limit of 3 MB.")
    assert error(load(download(page, "Download")), painting) < 0.5


def test_a_hostile_name_stays_text(page):
    name = "../<img src=x id=sprung onerror=alert(1)>\"'.png"
    give(page, save(photo(), "a.png"), name=name)
    give(page, "a.png", "#styles", name)
    expect(page.locator("#source-name")).to_contain_text(name)
    expect(page.locator("button.tile").first).to_have_text(name[:-4])
    download(page, "Download")
    give(page, Path(__file__), name=name)
    expect(page.locator("#source-error")).to_contain_text(name)
    assert page.locator("#sprung").count() == 0


def test_a_closed_tab_takes_its_files_along(page, served):
    before = set(served.studio.shelf.items)
    give(page, save(photo(), "a.png"))
    expect(page.locator("#source-name")).to_contain_text("a.png")
    (id,) = set(served.studio.shelf.items) - before
    page.reload()
    shows(page, lambda _: not (served.studio.shelf.folder / id).exists())


def test_every_control_has_a_name_and_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    give(page, save(photo(), "a" * 200 + ".png"))
    download(page, "Download")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    unnamed = """(all) => all.filter((x) => !(x.ariaLabel || x.labels[0]?.textContent.trim()
        || (x.matches("button") && x.textContent))).map((x) => x.id)"""
    assert page.locator("input, select, button, progress").evaluate_all(unnamed) == []
