"""The studio's page, driven as a user would."""

import base64
import io
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect
from samples import error, load, save

from underpaint import Stylizer
from underpaint.studio.server import site

PATIENCE = 60_000  # milliseconds
DROP = """([selector, name, data, kind]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.fromBase64(data)], name));
  const event = new Event(kind, { bubbles: true });
  event.dataTransfer = event.clipboardData = transfer;
  document.querySelector(selector).dispatchEvent(event);
}"""

expect.set_options(timeout=PATIENCE)


def fast(style="starry-night", **options):
    return Stylizer(style, method="fast", **options)


def until(condition):
    for _ in range(PATIENCE // 50):
        if result := condition():
            return result
        time.sleep(0.05)
    raise TimeoutError


@contextmanager
def running(styles, port=0):
    with site(styles, port=port, max_upload=3_000_000) as studio:
        thread = threading.Thread(target=studio.run)
        thread.start()
        try:
            yield studio
        finally:
            studio.server.should_exit = True
            thread.join()


class User:
    """Starts with the fast method, as brushwork takes most of a second for any picture."""

    def __init__(self, page, url):
        self.page = page
        page.set_default_timeout(PATIENCE)
        page.goto(url)
        self.choose("adjust", "Fast")
        self.tab("style")

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def reload(self):
        self.page.reload()
        self["body:not([inert])"].wait_for()

    def tab(self, name):
        self[f"body:not([inert]) nav [value={name}]"].click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def control(self, tab, label):
        self.tab(tab)
        return self.page.get_by_label(label).filter(visible=True).first

    def choose(self, tab, text):
        self.tab(tab)
        self.page.get_by_text(text, exact=True).click()

    def drop(self, path, where="#stage", name=None, kind="drop"):
        data = base64.b64encode(Path(path).read_bytes()).decode()
        self.page.evaluate(DROP, [where, name or Path(path).name, data, kind])

    def open(self, picture, name="cup.png"):
        path = picture if isinstance(picture, Path) else save(picture, name)
        self.drop(path)
        expect(self["#source-name"]).to_contain_text(path.name)

    def add_style(self, picture, name="own"):
        self.drop(save(picture, f"{name}.png"), "#tiles")
        expect(self.button(name)).to_have_attribute("aria-pressed", "true")

    def draw(self, x, button="left"):
        """A stroke down the picture, at this share of its width."""
        self.tab("mask")
        box = self["#ink"].bounding_box()
        self.page.mouse.move(box["x"] + x * box["width"], box["y"] + 2)
        self.page.mouse.down(button=button)
        self.page.mouse.move(box["x"] + x * box["width"], box["y"] + box["height"] - 2, steps=2)
        self.page.mouse.up(button=button)

    def pixels(self, selector="#after"):
        url = self[selector].evaluate("(canvas) => canvas.toDataURL()")
        return load(io.BytesIO(base64.b64decode(url.partition(",")[2])))[..., :3]

    def preview(self):
        self["#frame[data-shows=done]"].wait_for()
        return self.pixels()

    def sees(self, expected):
        """Whether the finished preview is these pixels, but for JPEG's loss."""
        return error(self.preview(), expected) < 6

    def download(self, name="Download"):
        with self.page.expect_download() as coming:
            (self["#result"] if name == "Save" else self.button(name)).click()
        coming.value.save_as(path := Path("saved", coming.value.suggested_filename))
        return path
