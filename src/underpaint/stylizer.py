"""Stylizer: what users call. It reads, hands over to a painter, pipeline or hider, and writes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from underpaint import reversible as hiding
from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, to_array, to_eight_bits
from underpaint.media.clips import Progress, spread
from underpaint.media.files import is_clip, open_clip
from underpaint.media.masks import Mask
from underpaint.media.outputs import Inputs, Job, Location, label_for, plan_one
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.media.saving import Picture, write_picture
from underpaint.media.sixteen_bit import is_deep_array, read_deep
from underpaint.models.model import Model, load_model
from underpaint.options import DEFAULT_FPS, ClipOptions, Options, Time, options_in
from underpaint.render.painter import Painter
from underpaint.style.mixing import mixes
from underpaint.style.style import Style
from underpaint.video.jobs import check_options, paint_file
lazy from underpaint.media.latest import latest
lazy from underpaint.render.lut import Lut, sample
lazy from underpaint.video.pipeline import Pipeline

LUT_FRAMES = 24


@dataclass(frozen=True, eq=False)
class Stylizer(Options):
    """Paints pictures and videos in a style that is analysed once. Threads may share it.

    Pictures are paths, PIL images or uint8 arrays. Bad input raises `UnderpaintError`.
    Besides the keywords below it takes those of `Options`: `mode`, `strength` and so on.
    """

    style: Source | Style | Sequence[Source | Style] | None
    """A picture, a `Style`, a saved style's path or a shipped one's name; or a list of them, which
    are mixed. None for a model with one look."""
    _: KW_ONLY
    weights: Sequence[float] | None = None
    """Each style's share of the mix; equal by default."""
    mask: Source | Sequence[Source] | None = None
    """Paint only where it is white; or a list with one for each style, giving its region."""
    style_mask: Source | Sequence[Source] | None = None
    """For each style, the region of its picture to use. One picture may have several."""
    model: Model | Location | None = None
    """A folder from `underpaint export`, in place of the shipped model."""
    device: str | None = None
    """Runs the network on "cuda", "cuda:1" or "mps". That needs the train extra."""
    reversible: bool = False
    """Hide each photo in its painting. Anyone who gets that can restore it, unless it is locked."""
    passphrase: str | None = field(default=None, repr=False)
    """Locks the hidden photo, and opens one for `restyle`."""
    hider: Model | Location | None = None
    """A two-stage model to hide the photo, whichever model paints. By default a two-stage or
    end-to-end `model` hides by itself."""

    def __post_init__(self) -> None:
        super().__post_init__()
        painter = self._painter  # the styles are analysed now
        if self.reversible or self.passphrase is not None or self.hider is not None:
            self._hider.check(painter)

    def __call__(self, picture: Source) -> Picture:
        """The painting, as a PIL image."""
        if self.reversible:
            return self._hider.hide(picture, self._painter)
        return Picture(to_eight_bits(self.paint(picture)))

    def paint(self, picture: Source) -> Pixels:
        """The painting, as a uint8 array: (H, W, 3), or (H, W, 4) if some of it is transparent.

        In photo mode, a uint16 array of one of those shapes gives a uint16 array.
        """
        if self.reversible:
            return to_array(self(picture))
        self._refuse_hiding(name_of(picture))
        is_deep = self._painter.renderer.keeps_depth and is_deep_array(picture)
        pixels = np.asarray(picture) if is_deep else read_picture(picture)
        return self._painter.paint(self._wiped(pixels))

    def restyle(self, picture: Source, *, via_photo: bool = False) -> Picture:
        """Paint the photo that a reversible picture holds. The result is reversible again.

        A trained model paints from the feature it hid or, `via_photo`, from the restored photo.
        """
        self._hider.check(self._painter)
        return self._hider.restyle(picture, self._painter, via_photo)

    def stream(self, frames: Iterable[Source]) -> Iterator[Pixels]:
        """Paint the frames of one clip as they come, steadily."""
        self._refuse_hiding("a stream")
        pipeline = Pipeline(self._painter, self._wiped)
        return (pipeline.paint(read_picture(frame)) for frame in frames)

    def live(self, frames: Iterable[Source]) -> Iterator[Pixels]:
        """As `stream`, for a source that does not wait: frames that come meanwhile are dropped."""
        return self.stream(latest(frames))

    def lut(self, source: Source, progress: Progress | None = None) -> Lut:
        """The table that comes nearest to this look on a picture, or on frames all over a clip."""
        self._refuse_hiding("a LUT")
        if self._painter.model.manifest.mode != "photo":
            raise UnderpaintError("a LUT holds only colours, so it needs the photo mode")

        def sampled(pixels: Pixels) -> Pixels:
            return sample(pixels := self._painter.fit(pixels), self._painter.paint(pixels))

        if isinstance(source, str | os.PathLike) and is_clip(Path(source)):
            with open_clip(Path(source), DEFAULT_FPS, square=False) as clip:
                samples = spread(clip, sampled, LUT_FRAMES, progress)
        else:
            samples = [sampled(read_picture(source))]
        if not any(map(len, samples)):
            raise UnderpaintError(f"{name_of(source)}: is transparent, so it has no colours")
        return Lut.fit(samples)

    def write(
        self,
        source: Location,
        output: Location | None = None,
        *,
        overwrite: bool = False,
        start: Time | None = None,
        end: Time | None = None,
        fps: float | Fraction | None = None,
        progress: Progress | None = None,
    ) -> Path:
        """Paint a picture, animation, video or folder of frames into a file, and return its path.

        A clip becomes numbered PNG frames if `output` is a folder or ends in a slash. `progress`
        hears the frames done, and about how many there are. `ClipOptions` explains the rest.
        """
        clip = ClipOptions(start=start, end=end, fps=fps)
        styles = _as_list(self.style)
        job = plan_one(Path(source), output, label_for(styles), ".png" if self.reversible else None)
        masks = *_as_list(self.mask), *_as_list(self.style_mask)
        models = (x.folder if isinstance(x, Model) else x for x in (self.model, self.hider))
        with job.guard(Inputs([source, *styles, *masks, *models]), overwrite):
            self.run(job, clip, progress)
        return job.target

    def run(self, job: Job, clip: ClipOptions, progress: Progress | None) -> None:
        """Carry out a job. The caller guards its target."""
        check_options(job, clip)
        if is_clip(job.source):
            self._refuse_hiding(job.source)
            paint_file(job, clip, self._painter, self._wiped, progress)
        elif self.reversible:
            hiding.check_format(job.target)
            self(job.source).save(job.target)
        else:
            deep = read_deep(job.source) if self._painter.renderer.keeps_depth else None
            write_picture(self.paint(job.source if deep is None else deep), job.target)

    @cached_property
    def _painter(self) -> Painter:
        options, model = Options(**options_in(self)), load_model(self.model, self.mode)
        if self.device is not None:
            model = model.on(self.device)
        styles, masks, style_masks = map(_as_list, (self.style, self.mask, self.style_mask))
        found = mixes(model, styles, style_masks, self.weights, len(masks))
        return Painter(model, options, found, [Mask(mask) for mask in masks])

    @cached_property
    def _hider(self) -> hiding.Hider:
        hider = None if self.hider is None else load_model(self.hider)
        return hiding.choose_hider(self._painter.model, hider, self.passphrase)

    def _wiped(self, pixels: Pixels) -> Pixels:
        """Without any photo hidden in them, if that could pass into the result."""
        return pixels if self._painter.replaces_pixels else hiding.wipe(pixels)

    def _refuse_hiding(self, name: object) -> None:
        """Call this before making anything that hides no photo."""
        if self.reversible:
            raise UnderpaintError(f"{name}: only a still picture can be made reversible")
        if self.passphrase or self.hider is not None:
            raise UnderpaintError("passphrase and hider need reversible, which hides the photo")


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
