"""Every feature through the API and the command line, on a small and a large input."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from underpaint.bench.clips import Feature, clip_features
from underpaint.bench.suites import Rows
from underpaint.bench.timing import command, scene, seconds, write_pan
from underpaint.comparing import compare
from underpaint.media.saving import write_picture
from underpaint.models.model import Model
from underpaint.reversible import inspect, restore
from underpaint.stylizer import Stylizer

# A picture's size, then a clip's size and frames.
INPUTS = {"small": ((700, 467), (320, 180, 12)), "large": ((3900, 2600), (960, 540, 48))}
ALBUM = 8  # pictures, each of another size

More = Callable[[Path, str], Iterator[Feature]]  # for the inputs' folder, and their scale


def features(folder: Path, more: More | None = None) -> Rows:
    """File to file. The API's style is ready, and its network compiled for the size."""
    for scale, (size, clip) in INPUTS.items():
        (here := folder / scale).mkdir()
        further = more(here, scale) if more else ()
        for name, call, words in chain(_features(here, size, clip), further):
            api, (whole, peak) = seconds(call, 1), command(*words)
            yield f"{scale}, {name}", f"API {api:.2f} s; command {whole:.2f} s, {peak:.0f} MB"


def _features(folder: Path, size: tuple[int, int], clip: tuple[int, int, int]) -> Iterator[Feature]:
    names = "photo.jpg", "style.jpg", "other.jpg", "mask.png", "art.png", "out.png", "album"
    photo, style, other, mask, art, out, album = (folder / name for name in names)
    for seed, (path, sides) in enumerate(
        {photo: size, style: (800, 600), other: (600, 800)}.items()
    ):
        write_picture(scene(*sides, seed), path)
    write_picture(np.where(scene(*size)[..., [0] * 3] > 128, np.uint8(255), np.uint8(0)), mask)

    def stylize(name: str, source: Path, target: Path, *words: object, **options: Any) -> Feature:
        stylizer = Stylizer(options.pop("styles", style), **options)
        line = ["stylize", source, "--style", style, "-o", target, "--overwrite", *words]
        return name, partial(stylizer.write, source, target, overwrite=True), line

    jpeg = folder / "out.jpg"
    yield stylize("art", photo, jpeg)
    yield stylize("fast", photo, jpeg, "--method", "fast", method="fast")
    yield stylize("detail", photo, jpeg, "--detail", 0.9, detail=0.9)
    yield stylize("photo mode", photo, jpeg, "--mode", "photo", mode="photo")
    yield stylize("strength", photo, jpeg, "--strength", 0.6, strength=0.6)
    yield stylize("two styles", photo, jpeg, "--style", other, styles=[style, other])
    yield stylize("mask", photo, jpeg, "--mask", mask, mask=mask)
    yield stylize("kept colours", photo, jpeg, "--keep-colors", keep_colors=True)
    yield stylize("stroke 2", photo, jpeg, "--stroke", 2, stroke=2)
    yield stylize("size 512", photo, jpeg, "--size", 512, size=512)
    wide = 2 * size[0]
    yield stylize("enlarged 2x", photo, jpeg, "--size", wide, "--enlarge", size=wide, enlarge=True)
    yield stylize("panorama", photo, jpeg, "--panorama", panorama=True)
    yield stylize("hiding", photo, art, "--reversible", reversible=True)

    output = ["-o", out, "--overwrite"]
    again, grader = Stylizer(other), Stylizer(style, mode="photo")
    yield "inspect", partial(inspect, art), ["inspect", art]
    yield "restore", lambda: restore(art).save(out), ["restore", art, *output]
    yield "restyle", lambda: again.restyle(art).save(out), ["restyle", art, "-s", other, *output]
    yield "compare", lambda: compare(photo).save(out), ["compare", photo, *output]
    cube = folder / "look.cube"
    line: list[object] = ["lut", photo, "-s", style, "-o", cube, "--overwrite"]
    yield "lut", lambda: grader.lut(photo).save(cube), line

    for suffix, name in ((".gif", "animation"), (".mp4", "video")):
        write_pan(source := folder / f"clip{suffix}", *clip)
        yield stylize(name, source, source.with_stem("out"))
    yield from clip_features(source, style)

    album.mkdir()
    for i in range(ALBUM):
        write_picture(scene(size[0] // 2 + 16 * i, size[1] // 2, i), album / f"{i}.jpg")
    flexible = Stylizer(other, model=Model.shipped(any_size=True))
    yield (
        "folder",
        lambda: [flexible.write(path, jpeg, overwrite=True) for path in album.iterdir()],
        ["stylize", album, "--style", other, "-o", f"{folder / 'painted'}/"],
    )
