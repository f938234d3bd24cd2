"""What a page may ask for. Files are named by their ids alone."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic.dataclasses import dataclass

from underpaint import Stylizer, UnderpaintError
from underpaint.media.clips import Span
from underpaint.options import ClipOptions, Options, options_in
from underpaint.studio.drawing import Drawing
from underpaint.studio.gallery import Gallery
lazy from underpaint.video.sets import Member, members

MAX_STYLES = 8
# Options are given by name: their aliases are the command line's.
NO_OTHER_KEYS = ConfigDict(extra="forbid", allow_inf_nan=False, validate_by_name=True)

type Format = Literal[
    "png", "jpg", "webp", "tif", "mp4", "mov", "mkv", "webm", "gif", "apng", "avif"
]


@dataclass(frozen=True, kw_only=True, config=NO_OTHER_KEYS)
class Look(Options):
    """The options, with the styles and the mask that they apply to."""

    styles: tuple[str, ...] = ()
    """Ids, as `Gallery` takes them."""
    weights: tuple[float, ...] | None = None
    mask: Drawing | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.styles) > MAX_STYLES:
            raise UnderpaintError(f"at most {MAX_STYLES} styles can be mixed")

    def stylizer(
        self, gallery: Gallery, time: float | None = None, aspect: float = 1, **keywords: Any
    ) -> Stylizer:
        """For a whole file whose pixels have that `aspect`, or for a clip's frame at `time`."""
        masking = self.mask.keywords(gallery.shelf, time, aspect) if self.mask else {}
        return Stylizer(
            [gallery[id] for id in self.styles],
            weights=self.weights,
            **options_in(self) | masking | keywords,
        )


LOOK = TypeAdapter(Look)


def shoot_of(path: Path, span: Span) -> list[Member] | None:
    """The frames from which a video of this span takes its grade, as a `Stylizer`'s shoot."""
    return list(members([path], skip_bad=True, span=span)) or None


class View(BaseModel):
    """A picture for the page to show."""

    model_config = NO_OTHER_KEYS

    source: str
    time: float = Field(0, ge=0)
    """Of the frame, in a clip."""
    look: Look = Look()
    clip: ClipOptions = ClipOptions()
    kind: Literal["original", "sketch", "painting", "tile", "groundwork", "mask"] = "painting"
    """`Views` has a method for each."""
    whole: bool = False
    """Made from the whole picture, and not from its small copy."""
    side: int | None = Field(None, gt=0)
    """The most pixels that it has on its longer side."""


class Order(BaseModel):
    """A job."""

    model_config = NO_OTHER_KEYS

    source: str
    look: Look = Look()
    task: Literal["stylize", "restore", "restyle", "lut"] = "stylize"
    format: Format = "png"
    clip: ClipOptions = ClipOptions()
    keep_metadata: bool = False
    reversible: bool = False
    passphrase: str | None = None

    @property
    def suffix(self) -> str:
        return ".cube" if self.task == "lut" else f".{self.format}"


class Keeping(BaseModel):
    """An added style that is to outlast the studio."""

    model_config = NO_OTHER_KEYS

    id: str
    name: str
