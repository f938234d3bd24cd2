"""Clocks, and made-up inputs to run against them."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image

from underpaint.media.arrays import Pixels, to_array
from underpaint.media.clips import Clip, Frame
from underpaint.media.files import write_clip

# A child starts with its parent's peak memory as its own, so a small process stands between.
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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
    line = [sys.executable, "-c", WATCHER, sys.executable, "-m", "underpaint", *map(str, words)]
    reports = [subprocess.run(line, check=True, capture_output=True).stdout for _ in range(runs)]
    time_taken, peak = np.median([list(map(float, report.split())) for report in reports], axis=0)
    return time_taken, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def scene(width: int, height: int, seed: int = 0) -> Pixels:
    """Coloured noise with detail at every scale, so that it compresses much as a photo does."""
    rng, size = np.random.default_rng(seed), (width, height)
    image = Image.new("RGB", size, "grey")
    for cell, share in ((128, 1.0), (32, 0.3), (8, 0.15), (2, 0.06)):
        noise = rng.integers(256, size=(height // cell + 1, width // cell + 1, 3), dtype=np.uint8)
        layer = Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC)
        image = Image.blend(image, layer, share)
    return to_array(image)


def write_pan(path: Path, width: int, height: int, count: int) -> None:
    """A video that pans over a scene."""
    wide, tick = scene(width + count, height), Fraction(1, 30)
    frames = (Frame(wide[:, i : i + width], i * tick, tick) for i in range(count))
    write_clip(Clip(path, frames, count, 1 / tick, tick), path, as_frames=False)
