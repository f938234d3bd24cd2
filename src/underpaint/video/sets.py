"""One transform for a set: the photos of a shoot, or the frames of a clip; and its LUT."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels
from underpaint.media.clips import ALL, PIPE, Progress, Span
from underpaint.media.files import clip_path, skim
from underpaint.media.folders import pictures_in
from underpaint.media.mattes import Matte
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.options import DEFAULT_FPS
from underpaint.render.grading.renderer import GradingRenderer, Look
from underpaint.render.lut import Lut, sample
from underpaint.render.painter import Painter
from underpaint.render.renderer import WHOLE, Window, preview_of
from underpaint.render.sampling import subsample
from underpaint.video.letterbox import picture_window

MOST = 16  # pictures that are studied, from all over a set
FADED = 0.75  # of a clip's usual contrast; a frame with less is left out


class Member(NamedTuple):
    """A picture that stands for its set."""

    pixels: Pixels
    window: Window = WHOLE
    is_frame: bool = False


def members(
    sources: Sequence[Source | Member],
    progress: Progress | None = None,
    skip_bad: bool = False,
    span: Span = ALL,
    rate: Fraction = DEFAULT_FPS,
) -> Iterator[Member]:
    """Evenly spread pictures of these pictures, folders and clips, read one at a time."""
    listed = [x for source in sources for x in _listed(source)]
    chosen = [listed[n * len(listed) // MOST] for n in range(MOST)] if listed[MOST:] else listed
    for source in chosen:
        try:
            if isinstance(source, Member):  # from an earlier call
                yield source
            elif path := clip_path(source):
                yield from _frames(path, rate, span, max(MOST // len(chosen), 3), progress)
            else:
                yield Member(read_picture(source))
        except UnderpaintError:
            if not skip_bad:
                raise


def for_set(painter: Painter, pictures: Iterable[Member]) -> Painter:
    """The painter that gives everything the one transform which suits these pictures."""
    if not isinstance(renderer := painter.renderer, GradingRenderer):
        raise UnderpaintError("one transform for a shoot needs the photo mode")
    studies, whole = [], _at_full_size(painter)
    for pixels, window, is_frame in pictures:
        canvas = whole.canvas(pixels, window)
        studies.append([renderer.study(canvas, x, is_frame) for x in canvas.regions])
    if not studies:
        return painter
    by_region = zip(canvas.regions, zip(*studies, strict=True), strict=True)
    looks = [renderer.look(*x) for x in by_region]
    return Painter(painter.model, painter.options, painter.mixes, painter.masks, looks)


def shoot_looks(painter: Painter, sources: Sequence[Source]) -> Sequence[Look]:
    """Each region's one transform for those of the sources that can be read."""
    if not (looks := for_set(painter, members(sources, skip_bad=True)).looks):
        raise UnderpaintError("none of the shoot's pictures can be read")
    return looks


def for_clip(painter: Painter, path: Path, rate: Fraction, span: Span) -> Painter:
    """The painter for a span of a clip: with one table for all of it, if it grades by tables."""
    renderer = painter.renderer
    has_table = isinstance(renderer, GradingRenderer) and renderer.share < 1
    if not has_table or painter.looks or painter.is_framewise:
        return painter
    if path == PIPE or any(isinstance(mask, Matte) for mask in painter.masks):
        return painter  # it is graded as a stream is: neither can be skimmed
    # Damage is reported when the clip is painted.
    return for_set(painter, members([path], skip_bad=True, span=span, rate=rate))


def lut_for(painter: Painter, source: Source, progress: Progress | None) -> Lut:
    """The painter's own table for a picture, folder or clip; or, if it has none, the nearest."""
    if painter.model.manifest.mode != "photo":
        raise UnderpaintError("a LUT holds only colours, so it needs the photo mode")
    painter = _at_full_size(painter)
    small: list[Pixels] = []

    def kept() -> Iterator[Member]:
        for member in members([source], progress):
            small.append(preview_of(member.pixels))
            yield member

    renderer = painter.renderer
    if isinstance(renderer, GradingRenderer) and not painter.looks:
        painter = for_set(painter, kept())
    else:
        small = [preview_of(member.pixels) for member in members([source], progress)]
    samples = np.concatenate([sample(pixels, painter.paint(pixels)) for pixels in small])
    if not len(samples):
        raise UnderpaintError(f"{name_of(source)}: is transparent, so it has no colours")
    is_table = isinstance(renderer, GradingRenderer) and not (renderer.share or painter.masks)
    return Lut.of(painter.paint, samples) if is_table else Lut.fit(samples)


def _at_full_size(painter: Painter) -> Painter:
    options = replace(painter.options, size=None, panorama=False)
    return Painter(painter.model, options, painter.mixes, painter.masks, painter.looks)


def _listed(source: Source | Member) -> Sequence[Source | Member]:
    if isinstance(source, str | os.PathLike) and os.path.isdir(source):
        return pictures_in(Path(source))
    return [source]


def _frames(
    path: Path, rate: Fraction, span: Span, most: int, progress: Progress | None
) -> Iterator[Member]:
    """Up to `most` reduced frames of a clip, with their bars marked. Faded ones are left out."""
    frames = [
        Member(x, picture_window(x), True)
        for x in skim(path, rate, span, preview_of, most, progress)
    ]
    contrasts = [subsample(x.pixels[x.window])[..., :3].std() for x in frames]
    least = FADED * np.percentile(contrasts, 75)
    return (x for x, contrast in zip(frames, contrasts, strict=True) if contrast >= least)
