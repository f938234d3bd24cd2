"""What is measured. Each suite yields rows of (what, figure) as it goes."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np

from underpaint.bench.convolution import convolution
from underpaint.bench.timing import command, scene, seconds, write_pan
from underpaint.engines.openvino import core
from underpaint.media.saving import write_picture
from underpaint.models.model import Model
from underpaint.render.sampling import full_weight
from underpaint.style.style import Style
from underpaint.stylizer import Stylizer
from underpaint.video.shot import PATIENCE

Rows = Iterator[tuple[str, str]]

ROUNDS = 5


def machine() -> Rows:
    yield "processor", core().get_property("CPU", "FULL_DEVICE_NAME").strip()
    for exact in (True, False):
        call, operations, precision = convolution(exact)
        name = f"convolution rate, {precision}" + ("" if exact else " (used for pictures)")
        yield name, f"{operations / seconds(call, 9) / 1e9:.0f} GFLOP/s"


def arrays(baseline: Callable[[], object] | None) -> Rows:
    """Array to array. In alternating rounds, so that a busy moment slows every side of a ratio."""
    style, model = Style.of(scene(512, 512, 1)), Model.shipped()
    stylizer, grader = Stylizer(style, model=model), Stylizer(style, mode="photo")
    small, large, huge, wide = (
        scene(512, 512),
        scene(1920, 1080),
        scene(3840, 2160),
        scene(2400, 1080),
    )
    model = model.for_clips
    _, conditioning = model.survey(large, full_weight(large), style.code(model), noise=None)
    pan = stylizer.stream(np.ascontiguousarray(wide[:, i : i + 1920]) for i in count())
    rounds = [
        (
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
    names = "512x512 picture", "1920x1080 picture", "1920x1080 frame", "the same, steadied"
    for name, time, pixels in zip(names, times, (small, large, large, large), strict=True):
        ratio = theirs / small.size / (time / pixels.size)
        yield name, f"{time * 1e3:.1f} ms" + f", {ratio:.0f}x the baseline per pixel" * bool(ratio)
    yield "3840x2160, photo mode", f"{graded * 1e3:.1f} ms"
    figure = f"{theirs * 1e3:.0f} ms" if baseline else "needs the train extra"
    yield "baseline: 512x512, the paper's SCTNet", figure


def commands(folder: Path, large: bool) -> Rows:
    """Whole commands, file to file."""
    style = folder / "style.jpg"
    write_picture(scene(800, 600, 1), style)

    def stylize(source: Path, *options: object, runs: int = 1) -> tuple[float, float]:
        output = ["-o", source.with_stem("out"), "--overwrite"]
        return command("stylize", source, "--style", style, *output, *options, runs=runs)

    def picture(width: int, height: int, stroke: str, runs: int) -> tuple[str, str]:
        write_picture(scene(width, height), source := folder / "photo.jpg")
        (time, peak), size = stylize(source, "--stroke", stroke, runs=runs), width * height / 1e6
        return f"command, {size:.0f} MP JPEG, stroke {stroke}", f"{time:.2f} s, {peak:.0f} MB"

    def video(width: int, height: int, length: int, mode: str = "art") -> tuple[str, str]:
        write_pan(source := folder / "clip.mp4", width, height, length)
        time, peak = stylize(source, "--mode", mode)
        return (
            f"command, {length} frames of {height}p, {mode}",
            f"{length / time:.1f} frames/s, {peak:.0f} MB",
        )

    yield picture(1224, 816, "auto", runs=7)
    yield picture(4000, 3000, "auto", runs=3)
    yield from hiding(folder / "photo.jpg", stylize)
    yield video(1280, 720, 90)
    yield video(1920, 1080, 90, "photo")
    yield from grading(folder / "photo.jpg", style, stylize, large)
    if large:
        yield video(1280, 720, 900)
        yield video(1920, 1080, 90)
        yield video(1920, 1080, 450)
        yield picture(12248, 8164, "native", runs=1)
        yield picture(12248, 8164, "auto", runs=1)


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
    stylizer = Stylizer(scene(512, 512, 1), stroke="native")
    for width, height, runs, warm_up in (
        (1732, 1155, 15, 5),
        (4000, 3000, 3, 1),
        (12248, 8164, 3, 0),
    ):
        pixels, size = scene(width, height), width * height / 1e6
        time = seconds(partial(stylizer.paint, pixels), runs, warm_up)
        yield f"{size:.0f} MP, stroke native, array to array", f"{time / size * 1e3:.1f} ms/MP"
