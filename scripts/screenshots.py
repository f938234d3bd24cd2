"""Take the pictures of the studio in docs/pictures."""

from pathlib import Path

from underpaint.bench.browser import chromium
from underpaint.bench.studio import served

ROOT = Path(__file__).parent.parent
# Width, height, pixel ratio, photo and style.
SCREENS = {
    "studio": (1200, 860, 1, "astronaut", "starry-night"),
    "studio-phone": (390, 844, 1.5, "coffee", "impasto"),
}
ARE_TILES_PAINTED = """async () => {
  const { state } = await import("./state.js");
  return state.visible.every((id) => state.pictures[`tile ${id}`]);
}"""


def main() -> None:
    with served() as (url, _), chromium() as browser:
        for name, (width, height, scale, photo, style) in SCREENS.items():
            size = {"width": width, "height": height}
            with browser.new_page(viewport=size, device_scale_factor=scale) as page:
                page.goto(url)
                page.get_by_role("button", name=style, exact=True).click()
                page.locator("#source-file").set_input_files(ROOT / "examples" / f"{photo}.jpg")
                page.locator("#frame[data-shows=done]").wait_for()
                while not page.evaluate(ARE_TILES_PAINTED):
                    page.wait_for_timeout(500)
                page.wait_for_timeout(500)  # the last tile's inset is still moving
                page.screenshot(path=ROOT / "docs" / "pictures" / f"{name}.jpg", quality=85)


if __name__ == "__main__":
    main()
