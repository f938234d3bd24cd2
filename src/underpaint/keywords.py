"""A stylizer's keywords, and what is read from files for them: styles, masks, model and look."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property
from typing import Any, Self

from underpaint import reversible as hiding
from underpaint.media.masks import Mask
from underpaint.media.mattes import Matte, read_mask
from underpaint.media.memory import buffered
from underpaint.media.outputs import Location
from underpaint.media.pictures import Source
from underpaint.models.model import Model, load_model
from underpaint.options import Options, options_in
from underpaint.render.painter import Painter
from underpaint.style.mixing import mixes, read_styles
from underpaint.style.style import Style, is_lut, mode_for
lazy from underpaint.render.grading.renderer import Look
lazy from underpaint.video import sets

# The parts that are slow to read, and the keywords that each depends on.
PARTS = {
    "_styles": {"style", "style_mask"},
    "_masks": {"mask"},
    "_model": {"model", "mode", "device"},
}
PARTS["_looks"] = {"shoot", "weights", "palette", "stroke", "invert_mask"}.union(*PARTS.values())


@dataclass(frozen=True, eq=False)
class Keywords(Options):
    """What a `Stylizer` takes besides the controls. All of it is read and checked at once."""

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

    def _state(self, changes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its keywords with those changes, and the `PARTS` that the changes leave valid."""
        if "style" in changes and any(map(is_lut, [*self._styles, *as_list(changes["style"])])):
            changes = {"mode": self.mode} | changes  # a LUT implies the mode, and so the model
        keywords = {x.name: getattr(self, x.name) for x in fields(self)} | changes
        return keywords, {x: getattr(self, x) for x in PARTS if PARTS[x].isdisjoint(changes)}

    @classmethod
    def _resumed(cls, keywords: dict[str, Any], parts: dict[str, Any]) -> Self:
        """An instance made from a `_state`, which does not read those parts again."""
        vars(made := object.__new__(cls)).update(parts)
        cls.__init__(made, **keywords)
        return made

    @cached_property
    def _styles(self) -> tuple[Style, ...]:
        return read_styles(as_list(self.style), as_list(self.style_mask))

    @cached_property
    def _masks(self) -> list[Mask | Matte]:
        return [read_mask(mask) for mask in as_list(self.mask)]

    @cached_property
    def _model(self) -> Model:
        model = load_model(self.model, mode_for(self._styles, self.mode))
        return model if self.device is None else model.on(self.device)

    @cached_property
    def _looks(self) -> Sequence[Look]:
        if self.shoot is None:
            return ()
        return sets.shoot_looks(self._painter_with(()), as_list(self.shoot))

    @cached_property
    def _painter(self) -> Painter:
        return self._painter_with(self._looks)

    def _painter_with(self, looks: Sequence[Look]) -> Painter:
        found = mixes(self._model, self._styles, self.weights, len(as_list(self.mask)))
        return Painter(self._model, Options(**options_in(self)), found, self._masks, looks)

    @cached_property
    def _hider(self) -> hiding.Hider:
        hider = None if self.hider is None else load_model(self.hider)
        return hiding.choose_hider(self._painter.model, hider, self.passphrase)


def as_list(value: Any) -> list[Any]:
    """A keyword that takes none, one or several, as a list."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
