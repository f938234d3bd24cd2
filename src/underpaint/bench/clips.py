"""The rows of `bench --features` for the options of clips."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from underpaint.stylizer import Stylizer

Feature = tuple[str, Callable[[], object], list[object]]  # its name, API call and command


def clip_features(video: Path, style: Path) -> Iterator[Feature]:
    """Codecs and frames are timed at a strength of 0, or painting would hide their cost."""

    def row(name: str, source: Path, output: str, look: dict[str, Any], **clip: Any) -> Feature:
        target = video.with_name(output)
        flags = [word for key, value in (look | clip).items() for word in (f"--{key}", value)]
        call = partial(Stylizer(style, **look).write, source, target, overwrite=True, **clip)
        return name, call, ["stylize", source, "-s", style, "-o", target, "--overwrite", *flags]

    yield row("one frame of a video", video, "frame.jpg", {}, start=0.3)
    yield row("video, moving mask", video, "out.mp4", {"mask": video})
    yield row("video, ramp", video, "out.mp4", {}, ramp="0=0,0.2=1")
    for codec in ("h264", "hevc", "av1", "prores"):
        yield row(f"video unpainted, {codec}", video, f"{codec}.mkv", {"strength": 0}, codec=codec)
    yield row("video unpainted, TIFF frames", video, "f_%04d.tif", {"strength": 0})
    ten_bits = video.with_name("prores.mkv")  # from the row above
    yield row("video in photo mode, 10 bits", ten_bits, "out.mp4", {"mode": "photo"})
