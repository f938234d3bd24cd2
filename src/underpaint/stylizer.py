"""Stylizer: what users call."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.ahead import ahead
from underpaint.media.arrays import Pixels, to_array, to_eight_bits
from underpaint.media.clips import Clip, Frame, Items, Progress, refilled, spread
from underpaint.media.files import WITH_ASPECT, is_clip, open_clip, write_clip
from underpaint.media.latest import latest
from underpaint.media.outputs import Inputs, Job, Location, label_for, plan_one
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.media.saving import Picture, write_picture
from underpaint.media.sixteen_bit import is_deep_array, read_deep
from underpaint.media.stored import read_stored
from underpaint.methods import DEFAULT_STEPS, Method, on_device, repainter
from underpaint.painting import lut, mixing
from underpaint.painting.lut import Lut
from underpaint.painting.masks import Mask
from underpaint.painting.options import Options
from underpaint.painting.painter import Painter
from underpaint.painting.steadiness import Steadiness
from underpaint.painting.styles import Style
from underpaint.reversible.dct.carrier import wipe
from underpaint.reversible.dct.payload import Payload
from underpaint.reversible.neural.hider import Hider
from underpaint.reversible.pictures import Reversible, check_format, hide, pack, reveal
from underpaint.runtime.model import Model, load_model

DEFAULT_FPS = 25
LUT_FRAMES = 24


class Stylizer:
    """Paints pictures and videos in a style that is analysed once.

    Pictures are paths, PIL images or uint8 arrays. Bad input raises `UnderpaintError`.

    Args:
        style: A picture, a `Style`, a saved style's path or a shipped one's name; or a list of
            them, which are mixed. None for a CUT model.
        weights: Each style's share of the mix; equal by default.
        mask: Paint only where it is white; or a list with one for each style, giving its region.
        style_mask: For each style, the region of its picture to use. One picture with several
            of them serves several regions.
        model: A folder from `underpaint export`, in place of the shipped model.
        reversible: Hide each photo in its painting, for `restore` and `restyle`. Anyone who gets
            the painting can restore the photo, unless it is locked.
        passphrase: Locks the hidden photo, and opens one for `restyle`.
        hider: A two-stage model folder, to hide the photo whichever model paints. By default a
            two-stage or end-to-end `model` hides by itself.
        method: "best", "gatys" or "wct" paint slowly, and need the train extra.
        steps: How long "best" and "gatys" optimise.
        device: "cuda", "cuda:1" or "mps" runs the network there, and needs the train extra.
        **options: `mode`, `strength`, `keep_colors`, `stroke` and `size`, as on the command line.
    """

    def __init__(
        self,
        style: Source | Style | Sequence[Source | Style] | None,
        *,
        weights: Sequence[float] | None = None,
        mask: Source | Sequence[Source] | None = None,
        style_mask: Source | Sequence[Source] | None = None,
        model: Model | Location | None = None,
        reversible: bool = False,
        passphrase: str | None = None,
        hider: Model | Location | None = None,
        method: Method = "fast",
        steps: int = DEFAULT_STEPS,
        device: str = "cpu",
        **options: Any,
    ) -> None:
        if passphrase == "":
            raise UnderpaintError("the passphrase is empty")
        self._reversible, self._passphrase = reversible, passphrase
        styles, masks, settings = _as_list(style), _as_list(mask), Options(**options)
        parts, network = _as_list(style_mask), on_device(load_model(model, settings.mode), device)
        mix = mixing.mix(network, styles, parts, weights, len(masks))
        repaint = repainter(method, steps, network, styles, parts)
        self._painter = Painter(network, mix, [Mask(one) for one in masks], settings, repaint)
        hiding = network if hider is None else load_model(hider)
        self._hider = Hider(hiding) if hiding.card.key or hider is not None else None
        if self._hider and passphrase:
            raise UnderpaintError("a trained model cannot lock its photo with a passphrase")
        if self._hider and reversible:
            self._hider.check(self._painter)
        self._label = label_for(styles)
        self._files = [x for x in styles + masks + parts if isinstance(x, str | os.PathLike)]

    def __call__(self, picture: Source) -> Picture:
        """The painting, as a PIL image."""
        if not self._reversible:
            return Picture(to_eight_bits(self.paint(picture)))
        photo = self._painter.fit(wipe(read_picture(picture)))
        if self._hider:
            return Reversible(self._hider.hide(photo, self._painter, name_of(picture)))
        return self._hide(photo, pack(photo, name_of(picture)))

    def paint(self, picture: Source) -> Pixels:
        """The painting, as a uint8 array: (H, W, 3), or (H, W, 4) if some of it is transparent.

        In photo mode, a uint16 array of one of those shapes gives a uint16 array.
        """
        if self._reversible:
            return to_array(self(picture))
        if self._keeps_depth and is_deep_array(picture):
            return self._paint(np.asarray(picture))
        return self._paint(read_picture(picture))

    def restyle(self, picture: Source, *, via_photo: bool = False) -> Picture:
        """Paint the photo that a reversible picture holds. The result is reversible again.

        A trained model paints from the feature it hid or, `via_photo`, from the restored photo.
        """
        if self._hider:
            self._hider.check(self._painter)
            stored, name = read_stored(picture), name_of(picture)
            return Reversible(self._hider.restyle(stored, self._painter, name, via_photo))
        photo, payload = reveal(picture, self._passphrase)
        fitted = self._painter.fit(photo)
        # At the same size the hidden bytes pass on untouched, so restyling loses nothing.
        return self._hide(fitted, payload if fitted is photo else pack(fitted, name_of(picture)))

    def stream(self, frames: Iterable[Source]) -> Iterator[Pixels]:
        """Paint the frames of one clip as they come, steadily."""
        self._refuse_hiding("a stream")
        steadiness = Steadiness()
        return (next(self._paint_frames([read_picture(frame)], steadiness)) for frame in frames)

    def live(self, frames: Iterable[Source]) -> Iterator[Pixels]:
        """As `stream`, for a source that does not wait: frames that come meanwhile are dropped."""
        return self.stream(latest(frames))

    def lut(self, source: Source, progress: Progress | None = None) -> Lut:
        """The table that comes nearest to this look on a picture, or on frames all over a clip."""
        if self._painter.model.card.mode != "photo":
            raise UnderpaintError("a LUT holds only colours, so it needs the photo mode")

        def sampled(pixels: Pixels) -> Pixels:
            return lut.sample(pixels := self._painter.fit(pixels), self._painter.paint(pixels))

        if not isinstance(source, str | os.PathLike) or not is_clip(Path(source)):
            samples = [sampled(read_picture(source))]
        else:
            with open_clip(Path(source), Fraction(DEFAULT_FPS), square=False) as clip:
                samples = spread(clip, sampled, LUT_FRAMES, progress)
        if not any(map(len, samples)):
            raise UnderpaintError(f"{name_of(source)}: is transparent, so it has no colours")
        return Lut.fit(samples)

    def write(
        self,
        source: Location,
        output: Location | None = None,
        *,
        overwrite: bool = False,
        fps: float | Fraction = DEFAULT_FPS,
        progress: Progress | None = None,
    ) -> Path:
        """Paint a picture, animation, video or folder of frames into a file, and return its path.

        A clip becomes numbered PNG frames if `output` is a folder or ends in a slash. `fps` is the
        rate of a folder of frames. `progress` hears the frames done, and about how many there are.
        """
        job = plan_one(Path(source), output, self._label, ".png" if self._reversible else None)
        job.check(Inputs([source, *self._files]), overwrite)
        self.run(job, fps, progress)
        return job.target

    def run(self, job: Job, fps: float | Fraction, progress: Progress | None) -> None:
        """Carry out a job that has been checked."""
        if not 0.01 <= fps <= 1000:
            raise UnderpaintError(f"fps must be from 0.01 to 1000, not {fps}")
        if not is_clip(job.source):
            if self._reversible:
                check_format(job.target)
                self(job.source).save(job.target)
            else:
                deep = read_deep(job.source) if self._keeps_depth else None
                write_picture(self.paint(job.source if deep is None else deep), job.target)
            return
        square = job.as_frames or job.target.suffix.lower() not in WITH_ASPECT
        with open_clip(job.source, Fraction(fps).limit_denominator(1001), square) as clip:
            self._refuse_hiding(job.source)
            with closing(ahead(self._batches(clip, progress))) as batches:
                items = (item for batch in batches for item in batch)
                write_clip(replace(clip, items=items), job.target, job.as_frames)

    @property
    def _keeps_depth(self) -> bool:
        return self._painter.model.card.maps

    def _paint(self, pixels: Pixels) -> Pixels:
        return self._painter.paint(self._wiped(pixels))

    def _paint_frames(self, frames: Sequence[Pixels], steadiness: Steadiness) -> Iterator[Pixels]:
        return self._painter.for_clips.paint_frames(list(map(self._wiped, frames)), steadiness)

    def _wiped(self, pixels: Pixels) -> Pixels:
        """Or a hidden photo would pass on unasked."""
        return pixels if self._painter.replaces_pixels else wipe(pixels)

    def _hide(self, photo: Pixels, payload: Payload) -> Picture:
        payload = payload.lock(self._passphrase)
        return Reversible(hide(self._painter.paint(photo), payload), payload)

    def _refuse_hiding(self, name: object) -> None:
        if self._reversible:
            raise UnderpaintError(f"{name}: only a still picture can be made reversible")

    def _batches(self, clip: Clip, progress: Progress | None) -> Generator[Items]:
        """The painted clip in parts, which the thread that draws from them finishes."""
        steadiness, done = Steadiness(), 0
        with closing(ahead(clip.items)) as items:
            while batch := list(islice(items, self._painter.model.batch)):
                frames = [item.pixels for item in batch if isinstance(item, Frame)]
                yield refilled(batch, self._paint_frames(frames, steadiness) if frames else ())
                done += len(frames)
                if progress and frames:
                    progress(done, clip.count)


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
