"""What is measured. Each suite yields rows of (what, figure) as it goes."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from time import perf_counter, sleep

import numpy as np

from underpaint.bench.convolution import convolution
from underpaint.bench.timing import command, filmed, scene, seconds, write_pan
from underpaint.engines.openvino import core
from underpaint.media.arrays import Pixels
from underpaint.media.saving import write_picture
from underpaint.models.model import Model
from underpaint.options import Method
from underpaint.render.sampling import full_weight
from underpaint.style.style import Style
from underpaint.stylizer import Stylizer
from underpaint.video.shot import PATIENCE

Rows = Iterator[tuple[str, str]]

ROUNDS = 5
METHODS: tuple[Method, ...] = "brushwork", "fast"
FLAGS = {
    "brushwork": [],
    "fast": ["--method", "fast"],
    "fast, stroke native": ["--method", "fast", "--stroke", "native"],
    "photo": ["--mode", "photo"],
}
SHIPPED_STYLE = "starry-night"  # its statistics are saved with it
CAMERA_RATE = 30  # frames a second


def machine() -> Rows:
    yield "processor", core().get_property("CPU", "FULL_DEVICE_NAME").strip()
    for exact in (True, False):
        call, operations, precision = convolution(exact)
        name = f"convolution rate, {precision}" + ("" if exact else " (used for pictures)")
        yield name, f"{operations / seconds(call, 9) / 1e9:.0f} GFLOP/s"


def arrays(baseline: Callable[[], object] | None) -> Rows:
    """Array to array. In alternating rounds, so that a busy moment slows every side of a ratio."""
    style, model = Style.of(scene(512, 512, 1)), Model.shipped()
    brush, stylizer = (Stylizer(style, model=model, method=method) for method in METHODS)
    grader = Stylizer(style, mode="photo")
    small, usual, large, huge, wide = (
        scene(512, 512),
        scene(1224, 816),
        scene(1920, 1080),
        scene(3840, 2160),
        scene(2400, 1080),
    )
    model = model.for_clips
    _, conditioning = model.survey(large, full_weight(large), style.code(model), noise=None)
    pan = stylizer.stream(np.ascontiguousarray(wide[:, i : i + 1920]) for i in count())
    rounds = [
        (
            seconds(lambda: brush.paint(usual), 3),
            seconds(lambda: stylizer.paint(small), 30, warm_up=5),
            seconds(lambda: stylizer.paint(large), 5, warm_up=5),
            seconds(lambda: model.paint_frames([large], [conditioning]), 11, warm_up=5),
            seconds(lambda: list(islice(pan, PATIENCE)), 1, warm_up=0) / PATIENCE,
            seconds(lambda: grader.paint(huge), 5, warm_up=2),
            seconds(baseline, 1, warm_up=0) if baseline else 0,
        )
        for _ in range(ROUNDS)
    ]
    *times, graded, theirs = np.median(rounds, axis=0)
    inputs = {
        "1 MP picture, brushwork": usual,
        "512x512 picture, fast": small,
        "1920x1080 picture, fast": large,
        "1920x1080 frame, fast": large,
        "the same, steadied": large,
    }
    for (name, pixels), time in zip(inputs.items(), times, strict=True):
        ratio = theirs / small.size / (time / pixels.size)
        yield name, f"{time * 1e3:.1f} ms" + f", {ratio:.0f}x the baseline per pixel" * bool(ratio)
    yield "3840x2160, photo mode", f"{graded * 1e3:.1f} ms"
    figure = f"{theirs * 1e3:.0f} ms" if baseline else "needs the train extra"
    yield "baseline: 512x512, the paper's SCTNet", figure


def live(count: int = 4 * CAMERA_RATE) -> Rows:
    """`Stylizer.live` on a camera that does not wait, from the first painting on."""
    frames = list(islice(filmed(640, 480), count))

    def camera() -> Iterator[Pixels]:
        start = perf_counter()
        for i, frame in enumerate(frames):
            sleep(max(start + i / CAMERA_RATE - perf_counter(), 0))
            yield frame

    for method in METHODS:
        stylizer = Stylizer(scene(512, 512, 1), method=method)
        list(stylizer.stream(frames[:2]))  # compiles
        times = [perf_counter() for _ in stylizer.live(camera())]
        rate = (len(times) - 1) / (times[-1] - times[0] or 1)
        yield f"live, 640x480, {method}", f"{rate:.1f} of the camera's {CAMERA_RATE} frames/s"


def commands(folder: Path, large: bool) -> Rows:
    """Whole commands, file to file."""
    style = folder / "style.jpg"
    write_picture(scene(800, 600, 1), style)

    def stylize(
        source: Path, *options: object, runs: int = 1, style: object = style
    ) -> tuple[float, float]:
        output = ["-o", source.with_stem("out"), "--overwrite"]
        return command("stylize", source, "--style", style, *output, *options, runs=runs)

    def picture(width: int, height: int, runs: int, *ways: str) -> Rows:
        write_picture(scene(width, height), source := folder / "photo.jpg")
        for way in ways or METHODS:
            (time, peak), size = stylize(source, *FLAGS[way], runs=runs), width * height / 1e6
            yield f"command, {size:.0f} MP JPEG, {way}", f"{time:.2f} s, {peak:.0f} MB"

    def video(width: int, height: int, length: int, *ways: str) -> Rows:
        write_pan(source := folder / "clip.mp4", width, height, length)
        for way in ways or METHODS:
            time, peak = stylize(source, *FLAGS[way])
            figure = f"{length / time:.1f} frames/s, {peak:.0f} MB"
            yield f"command, {length} frames of {height}p, {way}", figure

    yield from picture(1224, 816, 5)
    for way in METHODS:
        time, peak = stylize(folder / "photo.jpg", *FLAGS[way], runs=5, style=SHIPPED_STYLE)
        yield f"command, 1 MP JPEG, {way}, shipped style", f"{time:.2f} s, {peak:.0f} MB"
    yield from picture(4000, 3000, 3)
    yield from hiding(folder / "photo.jpg", stylize)
    yield from video(1280, 720, 90)
    yield from video(1920, 1080, 90, *METHODS, "photo")
    yield from grading(folder / "photo.jpg", style, stylize, large)
    if large:
        yield from video(1280, 720, 900)
        yield from video(3840, 2160, 30)
        yield from picture(12248, 8164, 1, *METHODS, "fast, stroke native")


def hiding(photo: Path, stylize: Callable[..., tuple[float, float]]) -> Rows:
    plain, art = photo.with_name("plain.png"), photo.with_name("art.png")
    extra = stylize(photo, "--reversible", "-o", art)[0] - stylize(photo, "-o", plain)[0]
    yield "command, 12 MP PNG, added by --reversible", f"{extra:.2f} s"
    time, peak = command("restore", art, "-o", plain, "--overwrite", runs=3)
    yield "command, 12 MP PNG, restore", f"{time:.2f} s, {peak:.0f} MB"


def grading(
    photo: Path, style: Path, stylize: Callable[..., tuple[float, float]], large: bool
) -> Rows:
    """Beside the time that reading and writing alone take."""
    cube = "-o", photo.with_suffix(".cube")
    yield "command, 12 MP JPEG, lut", f"{command('lut', photo, '--style', style, *cube)[0]:.2f} s"
    for width, height in [(1224, 816), (4000, 3000), *[(8660, 5774)] * large]:
        pixels = scene(width, height)
        for suffix, values in ((".jpg", pixels), (".tif", pixels * np.uint16(257))):
            write_picture(values, source := photo.with_name(f"grade{suffix}"))
            time, peak = stylize(source, "--mode", "photo")
            plain, _ = stylize(source, "--mode", "photo", "--strength", 0)
            kind = "JPEG" if suffix == ".jpg" else "16-bit TIFF"
            yield (
                f"command, {width * height / 1e6:.0f} MP {kind}, photo",
                f"{time:.2f} s, {peak:.0f} MB; {plain:.2f} s at strength 0",
            )


def sizes() -> Rows:
    """Time for each pixel, from one tile to many."""
    stylizer = Stylizer(scene(512, 512, 1), method="fast", stroke="native")
    for width, height, runs, warm_up in (
        (1732, 1155, 15, 5),
        (4000, 3000, 3, 1),
        (12248, 8164, 3, 0),
    ):
        pixels, size = scene(width, height), width * height / 1e6
        time = seconds(partial(stylizer.paint, pixels), runs, warm_up)
        yield (
            f"{size:.0f} MP, fast, stroke native, array to array",
            f"{time / size * 1e3:.1f} ms/MP",
        )
