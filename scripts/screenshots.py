"""Take the pictures of the studio in docs/pictures."""

from pathlib import Path

from underpaint.bench.browser import chromium
from underpaint.bench.studio import served

ROOT = Path(__file__).parent.parent
SCREENS = {"studio": (1366, 768), "studio-phone": (390, 844)}


def main() -> None:
    with served() as (url, _), chromium() as browser:
        for name, (width, height) in SCREENS.items():
            page = browser.new_page(viewport={"width": width, "height": height})
            page.goto(url)
            page.locator("body[data-ready]").wait_for()
            page.locator("#source-file").set_input_files(ROOT / "examples" / "coffee.jpg")
            page.locator("#style-file").set_input_files(ROOT / "examples" / "starry_night.jpg")
            page.wait_for_timeout(4000)
            page.screenshot(path=ROOT / "docs" / "pictures" / f"{name}.jpg", quality=85)


if __name__ == "__main__":
    main()
