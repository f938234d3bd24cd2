"""Clocks, and made-up inputs to run against them."""

import itertools
import math
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
lazy import cv2

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, to_array
from underpaint.media.clips import Clip, Frame
from underpaint.media.files import Destination

POLL = 0.004  # seconds between readings of a command's memory


def seconds(call: Callable[[], object], runs: int, warm_up: int = 1) -> float:
    """The median time of a call."""
    times = []
    for _ in range(warm_up + runs):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[warm_up:])


def command(*words: object, runs: int = 1) -> tuple[float, float]:
    """The median seconds and peak megabytes of `underpaint WORDS`, start-up included."""
    line = [sys.executable, "-m", "underpaint", *map(str, words)]
    time_taken, peak = np.median([_measured(line) for _ in range(runs)], axis=0)
    return time_taken, peak


def family_of(pid: int) -> list[psutil.Process]:
    """A process with its descendants. On Windows, a virtual environment's Python starts another."""
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def megabytes(processes: Iterable[psutil.Process]) -> float:
    """Their resident memory now."""
    return sum(process.memory_info().rss for process in processes) / 1e6


def _measured(line: list[str]) -> tuple[float, float]:
    readings, over = [0.0], threading.Event()

    def watch(pid: int) -> None:
        family = []
        while not over.wait(POLL):
            with suppress(psutil.Error):  # one of them has just ended
                if len(readings) % 50 == 1:  # listing them is slow
                    family = family_of(pid)
                readings.append(0)
                readings[-1] = megabytes(family)

    start = time.perf_counter()
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        threading.Thread(target=watch, args=[child.pid]).start()
        try:
            message = child.communicate()[1].decode(errors="replace").strip()
        finally:
            over.set()
            child.terminate()  # if we were interrupted
    if child.returncode:
        raise UnderpaintError(f"a measured command failed: {message.rpartition('\n')[2]}")
    return time.perf_counter() - start, max(readings)


def scene(width: int, height: int, seed: int = 0) -> Pixels:
    """Coloured noise with detail at every scale, so that it compresses much as a photo does."""
    rng, size = np.random.default_rng(seed), (width, height)
    image = Image.new("RGB", size, "grey")
    for cell, share in ((128, 1.0), (32, 0.3), (8, 0.15), (2, 0.06)):
        noise = rng.integers(256, size=(height // cell + 1, width // cell + 1, 3), dtype=np.uint8)
        layer = Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC)
        image = Image.blend(image, layer, share)
    return to_array(image)


def filmed(width: int, height: int) -> Iterator[Pixels]:
    """Endless frames of a scene. The camera pans, turns and zooms, and three figures cross it."""
    ground, side = scene(width, height), height // 3
    figures = [scene(side // 2, side, seed) for seed in (2, 3, 4)]
    for i in itertools.count():
        sway = math.sin(i / 30)
        camera = cv2.getRotationMatrix2D((width / 2, height / 2), 3 * sway, 1.1 + 0.1 * sway)
        camera[0, 2] -= i * width / 400
        frame = cv2.warpAffine(ground, camera, (width, height), borderMode=cv2.BORDER_REFLECT)
        for row, (figure, speed) in enumerate(zip(figures, (1, -2, 3), strict=True)):
            left = (row * width // 3 + i * speed * width // 400) % (width - side // 2)
            frame[row * side :, left:][:side, : side // 2] = figure
        yield frame


def write_pan(path: Path, width: int, height: int, count: int) -> None:
    """A video of `filmed` frames."""
    pictures, tick = itertools.islice(filmed(width, height), count), Fraction(1, 30)
    frames = (Frame(pixels, i * tick, tick) for i, pixels in enumerate(pictures))
    Destination(path, quality=76).write(Clip(path, frames, count, 1 / tick, tick))
