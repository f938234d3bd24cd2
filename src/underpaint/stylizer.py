"""Stylizer: what users call. It reads, hands over to a painter, pipeline or hider, and writes."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from underpaint import reversible as hiding
from underpaint.errors import UnderpaintError
from underpaint.keywords import Keywords, as_list
from underpaint.media import outputs
from underpaint.media.arrays import Pixels, like, to_array, to_eight_bits
from underpaint.media.clips import Progress
from underpaint.media.files import check_frames, check_still, is_clip
from underpaint.media.memory import buffered
from underpaint.media.metadata import Metadata, read_metadata
from underpaint.media.outputs import Inputs, Job, Location, label_for, plan_one
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.media.saving import Picture, write_picture
from underpaint.media.sixteen_bit import deep_pixels, read_deep
from underpaint.models.manifest import GradingManifest
from underpaint.models.model import Model
from underpaint.options import ClipOptions, Codec, Ramp, Time
from underpaint.render.painter import Painter
from underpaint.video.jobs import check_options, paint_file
lazy from underpaint.media.latest import latest
lazy from underpaint.render.lut import Lut
lazy from underpaint.render.sketching import sketch
lazy from underpaint.video import sets
lazy from underpaint.video.pipeline import Pipeline
lazy from underpaint.watermark.wiping import wipe


@dataclass(frozen=True, eq=False)
class Stylizer(Keywords):
    """Paints pictures and videos in a style that is analysed once.

    It never changes, so threads may share it, and it pickles with its styles and masks.
    Pictures are paths, bytes, open files, PIL images, or arrays of uint8 or of floats from 0 to 1.
    Bad input raises `UnderpaintError`.
    `Keywords` lists what it takes: `style`, `mask` and so on, and the controls of `Options`.
    """

    @property
    def grades(self) -> bool:
        """Whether it changes only colours and light, and so can take a `shoot`."""
        return isinstance(self._model.manifest, GradingManifest)

    def replace(self, **changes: Any) -> Self:
        """A copy with other keywords. It reads and analyses again only what they change."""
        return self._resumed(*self._state(changes))

    __replace__ = replace

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (pickle.dumps((type(self), *self._state({}))),)

    def __call__(self, picture: Source) -> Picture:
        """The painting, as a PIL image."""
        metadata, painter = self._examined(picture := buffered(picture))
        if self.reversible:
            return self._hider.hide(picture, painter).tagged(metadata)
        return Picture(to_eight_bits(self._paint(picture, painter))).tagged(metadata)

    def paint(self, picture: Source) -> Any:
        """The painting, as a uint8 array: (H, W, 3), or (H, W, 4) if some of it is transparent.

        Floats give floats. In photo mode, a uint16 array of one of those shapes gives uint16.
        """
        if self.reversible:
            return like(to_array(self(picture)), picture)
        _, painter = self._examined(picture := buffered(picture))
        return like(self._paint(picture, painter), picture)

    def sketch(self, picture: Source, paintings: Sequence[Pixels | None] = ()) -> Pixels:
        """A quick stand-in for `paint`, in the style's palette but without its strokes.

        `paintings` has, for any region, this picture painted in that region's styles at full
        strength, with no mask or kept colours. The sketch then has those strokes.
        """
        return sketch(self._painter, wipe(read_picture(picture)), paintings)

    def restyle(self, picture: Source, *, via_photo: bool = False) -> Picture:
        """Paint the photo that a reversible picture holds. The result is reversible again.

        A trained model paints from the feature it hid or, `via_photo`, from the restored photo.
        """
        metadata, painter = self._examined(picture := buffered(picture))
        self._hider.check(painter)
        return self._hider.restyle(picture, painter, via_photo).tagged(metadata)

    def stream(self, frames: Iterable[Source], *, real_time: bool = False) -> Iterator[Any]:
        """Paint the frames of one clip as they come, steadily. Each gives an array.

        `real_time` keeps brushwork's pace in fast motion, for a source that drops frames itself.
        """
        self._refuse_hiding("a stream")
        check_frames(frames)
        pipeline = Pipeline(self._painter, self._wiped, real_time)
        return (like(pipeline.paint(read_picture(frame)), frame) for frame in frames)

    def live(self, frames: Iterable[Source]) -> Iterator[Any]:
        """As `stream`, for a source that does not wait: frames that come meanwhile are dropped."""
        check_frames(frames)
        return self.stream(latest(frames), real_time=True)

    def lut(self, source: Source, progress: Progress | None = None) -> Lut:
        """This look as one table for a picture, a folder of pictures or a clip."""
        self._refuse_hiding("a LUT")
        return sets.lut_for(self._painter, source, progress)

    def write(
        self,
        source: Location,
        output: Location | None = None,
        *,
        overwrite: bool = False,
        skip_existing: bool = False,
        start: Time | None = None,
        end: Time | None = None,
        fps: float | Fraction | None = None,
        ramp: Ramp | None = None,
        codec: Codec | None = None,
        quality: int | None = None,
        progress: Progress | None = None,
    ) -> Path:
        """Paint a picture, animation, video or folder of frames into a file, and return its path.

        A clip becomes numbered frames if `output` is a folder, ends in a slash or is a pattern such
        as f_%04d.png. "-" is standard input or output. `progress` hears the frames done, and about
        how many there are. `ClipOptions` explains the keywords from `start` to `quality`.
        With `skip_existing`, an output that exists is left as it is.
        """
        clip = ClipOptions(start=start, end=end, fps=fps, ramp=ramp, codec=codec, quality=quality)
        outputs.check_writing(source, output, overwrite, skip_existing)
        styles = as_list(self.style)
        job = plan_one(Path(source), output, label_for(styles), ".png" if self.reversible else None)
        masks = *as_list(self.mask), *as_list(self.style_mask)
        models = (x.folder if isinstance(x, Model) else x for x in (self.model, self.hider))
        inputs = Inputs([source, *styles, *masks, *models])
        with outputs.skipping(skip_existing), job.guard(inputs, overwrite):
            self.run(job, clip, progress)
        return job.target

    def run(self, job: Job, clip: ClipOptions, progress: Progress | None) -> None:
        """Carry out a job. The caller guards its target."""
        check_options(job, clip)
        if is_clip(job.source):
            self._refuse_hiding(job.source)
            if self.keep_metadata:
                raise UnderpaintError(f"{job.source}: metadata is kept only for still pictures")
            clean = wipe if clip.ramp else self._wiped
            paint_file(job, clip, self._painter, clean, progress)
        elif self.reversible:
            hiding.check_format(job.target)
            self(job.source).save(job.target)
        else:
            metadata, painter = self._examined(job.source)
            deep = read_deep(job.source) if painter.renderer.keeps_depth else None
            pixels = self._paint(job.source if deep is None else deep, painter)
            write_picture(pixels, job.target, metadata)

    def _examined(self, picture: Source) -> tuple[Metadata, Painter]:
        """The metadata for a picture's result, and its painter: a tagged panorama needs its own."""
        check_still(picture)
        metadata = read_metadata(picture, self.keep_metadata)
        # A model that hides in its own painting cannot have that painting changed.
        is_round = metadata.panorama_top is not None and not (self.reversible and self.model)
        return metadata, (self.replace(panorama=True) if is_round else self)._painter

    def _paint(self, picture: Source, painter: Painter) -> Pixels:
        self._refuse_hiding(name_of(picture))
        deep = deep_pixels(picture) if painter.renderer.keeps_depth else None
        return painter.paint(self._wiped(read_picture(picture) if deep is None else deep))

    def _wiped(self, pixels: Pixels) -> Pixels:
        """The pixels, with any hidden photo wiped if it could pass into the result."""
        return pixels if self._painter.replaces_pixels else wipe(pixels)

    def _refuse_hiding(self, name: object) -> None:
        """Raise `UnderpaintError` if hiding was asked for, as `name` cannot hold a photo."""
        if self.reversible:
            raise UnderpaintError(f"{name}: only a still picture can be made reversible")
        if self.passphrase or self.hider is not None:
            raise UnderpaintError("passphrase and hider need reversible, which hides the photo")


@lru_cache(maxsize=4)
def _unpickled(state: bytes) -> Stylizer:
    """Pools send the stylizer with every task; a worker prepares each one only once."""
    kind, keywords, parts = pickle.loads(state)
    return kind._resumed(keywords, parts)
