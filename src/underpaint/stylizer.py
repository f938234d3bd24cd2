"""Stylizer: what users call. It reads, hands over to a painter, pipeline or hider, and writes."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

from underpaint import reversible as hiding
from underpaint.errors import UnderpaintError
from underpaint.media import outputs
from underpaint.media.arrays import Pixels, like, to_array, to_eight_bits
from underpaint.media.clips import Progress
from underpaint.media.files import check_frames, check_still, is_clip
from underpaint.media.masks import Mask
from underpaint.media.mattes import Matte, read_mask
from underpaint.media.memory import buffered
from underpaint.media.metadata import Metadata, read_metadata
from underpaint.media.outputs import Inputs, Job, Location, label_for, plan_one
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.media.saving import Picture, write_picture
from underpaint.media.sixteen_bit import deep_pixels, read_deep
from underpaint.models.manifest import GradingManifest
from underpaint.models.model import Model, load_model
from underpaint.options import ClipOptions, Codec, Options, Ramp, Time, options_in
from underpaint.render.painter import Painter
from underpaint.style.mixing import mixes, read_styles
from underpaint.style.style import Style, is_lut, mode_for
from underpaint.video.jobs import check_options, paint_file
lazy from underpaint.media.latest import latest
lazy from underpaint.render.grading.renderer import Look
lazy from underpaint.render.lut import Lut
lazy from underpaint.render.sketching import sketch
lazy from underpaint.video import sets
lazy from underpaint.video.pipeline import Pipeline

# What a Stylizer reads from files, and the keywords that each part comes from.
PARTS = {
    "_styles": {"style", "style_mask"},
    "_masks": {"mask"},
    "_model": {"model", "mode", "device"},
}
PARTS["_looks"] = {"shoot", "weights", "palette", "stroke", "invert_mask"}.union(*PARTS.values())


@dataclass(frozen=True, eq=False)
class Stylizer(Options):
    """Paints pictures and videos in a style that is analysed once.

    It never changes, so threads may share it, and it pickles with its styles and masks.
    Pictures are paths, bytes, open files, PIL images, or arrays of uint8 or of floats from 0 to 1.
    Bad input raises `UnderpaintError`.
    Besides the keywords below it takes those of `Options`: `mode`, `strength` and so on.
    """

    style: Source | Style | Sequence[Source | Style] | None
    """A picture, a `Style`, the path of a saved style or a .cube LUT, or a shipped style's name;
    or a list of them, which are mixed. None for a model with one look."""
    _: KW_ONLY
    weights: Sequence[float] | None = None
    """Each style's share of the mix; equal by default."""
    mask: Source | Sequence[Source] | None = None
    """Paint only where it is white; or a list with one for each style, giving its region.
    For `write`, it may be a clip."""
    style_mask: Source | Sequence[Source] | None = None
    """For each style, the region of its picture to use. One picture may have several."""
    shoot: Source | Sequence[Source] | None = None
    """In photo mode, pictures, folders or clips that belong together. All that is painted gets the
    one transform that suits them. Any that cannot be read is left out."""
    model: Model | Location | None = None
    """A folder from `underpaint export`, in place of the shipped model."""
    device: str | None = None
    """Runs the network on "cuda", "cuda:1" or "mps". That needs the train extra."""
    keep_metadata: bool = False
    """Give a picture's result its date, author, copyright and camera. Never its position."""
    reversible: bool = False
    """Hide each photo in its painting. Anyone who gets that can restore it, unless it is locked."""
    passphrase: str | None = field(default=None, repr=False)
    """Locks the hidden photo, and opens one for `restyle`."""
    hider: Model | Location | None = None
    """A two-stage model to hide the photo, whichever model paints. By default a two-stage or
    end-to-end `model` hides by itself."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("style", "mask", "style_mask", "shoot"):  # an open file can be read only once
            given = getattr(self, name)
            is_list = isinstance(given, list | tuple)
            vars(self)[name] = tuple(map(buffered, given)) if is_list else buffered(given)
        painter = self._painter  # the styles are analysed now
        if self.reversible or self.passphrase is not None or self.hider is not None:
            self._hider.check(painter)

    @property
    def grades(self) -> bool:
        """Whether it changes only colours and light, and so can take a `shoot`."""
        return isinstance(self._model.manifest, GradingManifest)

    def replace(self, **changes: Any) -> Self:
        """A copy with other keywords. It reads and analyses again only what they change."""
        return _made(type(self), *self._state(changes))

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
        return sketch(self._painter, self._wiped(read_picture(picture)), paintings)

    def restyle(self, picture: Source, *, via_photo: bool = False) -> Picture:
        """Paint the photo that a reversible picture holds. The result is reversible again.

        A trained model paints from the feature it hid or, `via_photo`, from the restored photo.
        """
        metadata, painter = self._examined(picture := buffered(picture))
        self._hider.check(painter)
        return self._hider.restyle(picture, painter, via_photo).tagged(metadata)

    def stream(self, frames: Iterable[Source]) -> Iterator[Any]:
        """Paint the frames of one clip as they come, steadily. Each gives an array."""
        self._refuse_hiding("a stream")
        check_frames(frames)
        pipeline = Pipeline(self._painter, self._wiped)
        return (like(pipeline.paint(read_picture(frame)), frame) for frame in frames)

    def live(self, frames: Iterable[Source]) -> Iterator[Any]:
        """As `stream`, for a source that does not wait: frames that come meanwhile are dropped."""
        check_frames(frames)
        return self.stream(latest(frames))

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
        styles = _as_list(self.style)
        job = plan_one(Path(source), output, label_for(styles), ".png" if self.reversible else None)
        masks = *_as_list(self.mask), *_as_list(self.style_mask)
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
            clean = hiding.wipe if clip.ramp else self._wiped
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
        """What passes to a picture's result, and the painter that suits it."""
        check_still(picture)
        metadata = read_metadata(picture, self.keep_metadata)
        # A model that hides in its own painting cannot have that painting changed.
        is_round = metadata.panorama_top is not None and not (self.reversible and self.model)
        return metadata, (self.replace(panorama=True) if is_round else self)._painter

    def _paint(self, picture: Source, painter: Painter) -> Pixels:
        self._refuse_hiding(name_of(picture))
        deep = deep_pixels(picture) if painter.renderer.keeps_depth else None
        return painter.paint(self._wiped(read_picture(picture) if deep is None else deep))

    def _state(self, changes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its keywords with those changes, and the parts that still hold."""
        if "style" in changes and any(map(is_lut, [*self._styles, *_as_list(changes["style"])])):
            changes = {"mode": self.mode} | changes  # a LUT implies the mode, and so the model
        keywords = {x.name: getattr(self, x.name) for x in fields(self)} | changes
        return keywords, {x: getattr(self, x) for x in PARTS if PARTS[x].isdisjoint(changes)}

    @cached_property
    def _styles(self) -> tuple[Style, ...]:
        return read_styles(_as_list(self.style), _as_list(self.style_mask))

    @cached_property
    def _masks(self) -> list[Mask | Matte]:
        return [read_mask(mask) for mask in _as_list(self.mask)]

    @cached_property
    def _model(self) -> Model:
        model = load_model(self.model, mode_for(self._styles, self.mode))
        return model if self.device is None else model.on(self.device)

    @cached_property
    def _looks(self) -> Sequence[Look]:
        if self.shoot is None:
            return ()
        return sets.shoot_looks(self._painter_with(()), _as_list(self.shoot))

    @cached_property
    def _painter(self) -> Painter:
        return self._painter_with(self._looks)

    def _painter_with(self, looks: Sequence[Look]) -> Painter:
        found = mixes(self._model, self._styles, self.weights, len(_as_list(self.mask)))
        return Painter(self._model, Options(**options_in(self)), found, self._masks, looks)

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


def _made[T: Stylizer](kind: type[T], keywords: dict[str, Any], parts: dict[str, Any]) -> T:
    """A stylizer that starts with these `PARTS` ready."""
    vars(stylizer := object.__new__(kind)).update(parts)
    kind.__init__(stylizer, **keywords)
    return stylizer


@lru_cache(maxsize=4)
def _unpickled(state: bytes) -> Stylizer:
    """Pools send the stylizer with every task; a worker prepares each one only once."""
    return _made(*pickle.loads(state))


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
