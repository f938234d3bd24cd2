"""Headless browsers with a made-up camera, for the studio's tests and benchmark."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

FLAGS = (
    "--use-fake-device-for-media-stream=fps=30",
    "--use-fake-ui-for-media-stream",
    "--autoplay-policy=no-user-gesture-required",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
PREFERENCES: dict[str, str | float | bool] = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.autoplay.default": 0,
    # The background networking that Playwright leaves on.
    "network.captive-portal-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.update.enabled": False,
    "browser.region.network.url": "",
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """The one on the path, or else Playwright's own."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*FLAGS, *flags]
        ) as browser,
    ):
        yield browser


@contextmanager
def firefox() -> Iterator[Browser]:
    """The one on the path, driven by WebDriver BiDi; or else Playwright's own."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    with (
        sync_playwright() as playwright,
        playwright.firefox.launch(
            channel=path and "moz-firefox", executable_path=path, firefox_user_prefs=PREFERENCES
        ) as browser,
    ):
        yield browser
