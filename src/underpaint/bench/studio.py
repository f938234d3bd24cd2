"""The studio, as a browser sees it and under load. It needs the dev extra."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import Page

from underpaint.bench.browser import chromium
from underpaint.bench.suites import Rows
from underpaint.bench.timing import family_of, megabytes, scene, write_pan
from underpaint.media.saving import write_picture

CLIENTS, ROUNDS, REQUESTS = 8, 3, 500
# Milliseconds from a control's change until the browser has drawn a first answer, and the last.
CHANGE = """async ([selector, value]) => {
  const control = document.querySelector(selector), frame = document.querySelector("#frame");
  const drawn = (...stages) => new Promise((done) => {
    const observer = new MutationObserver(() => {
      if (!stages.includes(frame.dataset.shows)) return;
      observer.disconnect();
      requestAnimationFrame(() => done(performance.now() - start));
    });
    observer.observe(frame, { attributeFilter: ["data-shows"] });
  });
  const start = performance.now(), times = Promise.all([drawn("sketch", "done"), drawn("done")]);
  if (value === null) control.click();
  else Object.assign(control, { value }).dispatchEvent(new Event("input", { bubbles: true }));
  return times;
}"""
RATE = """async () => {
  const { watch } = await import("./state.js"), paintings = new Set();
  watch(({ camera }) => paintings.add(camera?.after));
  await new Promise((done) => setTimeout(done, 5000));
  return paintings.size / 5;
}"""
type Changes = Sequence[tuple[str, float | None]]  # a control and its value; None presses it
CHANGES: dict[str, Changes] = {
    "strength": [("#strength", value) for value in (90, 70, 50, 30, 100)],
    "stroke size": [("#stroke", value) for value in (1.25, 2, 3, 4, 1)],
    "detail": [("#detail", value) for value in (10, 30, 70, 90, 50)],
    "keep colours": [("[data-work=keepColors]", None)] * 6,
    "mode": [(f"[value={mode}]", None) for mode in ("photo", "art") * 3],
}
TILES: Changes = [(f".tile:nth-of-type({n}) .pick", None) for n in (5, 4, 3, 2, 1)]
SHARES: Changes = [("#shares input", value) for value in (90, 70, 30, 10, 50)]


def studio(folder: Path) -> Rows:
    write_picture(scene(4000, 3000), photo := folder / "large.jpg")
    with served() as (url, pid):
        with chromium() as browser:
            page = browser.new_page()
            page.goto(url)
            yield from _previews(page, photo)
            yield from _camera(page)
        yield _load(url, pid, folder)


@contextmanager
def served() -> Iterator[tuple[str, int]]:
    """A running `underpaint serve`: its address and its process id."""
    line = [sys.executable, "-m", "underpaint", "serve", "--no-browser", "--styles"]
    with (
        # On Windows, a terminated process cannot remove its own files.
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        subprocess.Popen(
            [*line, Path(folder, "styles")],  # and not the user's own
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": folder},
        ) as server,
    ):
        try:
            assert server.stdout
            yield server.stdout.readline().decode().strip(), server.pid
        finally:
            server.terminate()


def _previews(page: Page, photo: Path) -> Rows:
    """The first rows are taken while the gallery's tiles are still being painted."""
    page.locator("body:not([inert])").wait_for()
    page.locator("#source-file").set_input_files(photo)
    page.locator("#frame[data-shows=done]").wait_for()
    for name, changes in ({"style": TILES} | CHANGES).items():
        yield _latency(page, name, changes)
    page.get_by_label("Mix several").check()
    page.locator(".pick").nth(1).click()
    yield _latency(page, "mix", SHARES)
    page.get_by_label("Mix several").uncheck()


def _latency(page: Page, name: str, changes: Changes) -> tuple[str, str]:
    times = []
    for change in changes:
        page.wait_for_timeout(1000)
        times.append(page.evaluate(CHANGE, change))
    first, full = (
        f"{statistics.median(x):.0f} ms, at most {max(x):.0f}" for x in zip(*times, strict=True)
    )
    return f"page, 12 MP photo, change of {name}", f"first answer {first}; finished {full}"


def _camera(page: Page) -> Rows:
    page.get_by_role("button", name="Adjust").click()
    page.get_by_role("button", name="Camera").click()
    for method in ("Brushwork", "Fast"):
        page.get_by_text(method, exact=True).click()
        page.wait_for_timeout(3000)
        name = f"page, camera at 640x480 and 30 frames/s, {method.lower()}"
        yield name, f"{page.evaluate(RATE):.1f} frames/s"


def _load(url: str, pid: int, folder: Path) -> tuple[str, str]:
    sizes = (640, 480), (480, 640), (1200, 800), (2400, 1600)
    for i, size in enumerate(sizes):
        write_picture(scene(*size), folder / f"load-{i}.jpg")
    write_pan(folder / "load-clip.mp4", 320, 240, 10)
    files, counts, memory = sorted(folder.glob("load-*")), list[int](), []
    with ThreadPoolExecutor(CLIENTS) as pool:
        for _ in range(ROUNDS):
            counts += pool.map(lambda seed: _client(url, files, seed), range(CLIENTS))
            memory.append(f"{megabytes(family_of(pid)):.0f}")
    name = f"server, {ROUNDS} x {sum(counts) // ROUNDS} requests, {CLIENTS} clients"
    return name, f"no error; {', '.join(memory)} MB after each round"


def _client(url: str, files: list[Path], seed: int) -> int:
    """Uploads, previews, jobs and downloads; any failure is raised. Polls are not counted."""
    rng, count = random.Random(seed), 0
    hooks = {"response": [httpx.Response.raise_for_status]}
    with httpx.Client(base_url=url + "api/", timeout=300, event_hooks=hooks, trust_env=False) as to:
        while count < REQUESTS / CLIENTS:
            source = to.post("files?role=source", content=rng.choice(files).read_bytes()).json()
            to.post("preview", json={"source": source["id"], "kind": "original"})
            for _ in range(16):
                look = {"styles": ["starry-night"], "mode": rng.choice(["art", "photo"])}
                view = {"source": source["id"], "kind": rng.choice(["sketch"] * 3 + ["painting"])}
                to.post("preview", json=view | {"look": look | {"strength": rng.choice([0.5, 1])}})
            order = {"source": source["id"], "format": "mp4" if "clip" in source else "jpg"}
            job = to.post("jobs", json=order | {"look": look}).json()["id"]
            while to.get(f"jobs/{job}").json()["state"] in ("waiting", "running"):
                time.sleep(0.2)
            to.get(f"files/{job}")
            to.post("forget", json=[source["id"], job])
            count += 21
    return count
