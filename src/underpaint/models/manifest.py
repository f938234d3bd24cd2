"""What a model folder says of itself: one class for each kind of model. See docs/formats.md.

The checks are written here because importing pydantic would slow the start of every command.
"""

from dataclasses import MISSING, asdict, dataclass, field, fields
from typing import Any, ClassVar, Literal, get_args, get_origin

FORMAT = 5
ZERO_NOISE = 128  # the byte that stands for 0 in a graph's noise input


def _within(least: int, most: int, default: Any = MISSING) -> Any:
    return field(default=default, metadata={"range": range(least, most + 1)})


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """What every kind of model states."""

    KIND: ClassVar[str]
    GRAPHS: ClassVar[tuple[str, ...]] = ("survey", "paint")
    """The graphs that this kind must have."""
    NEEDS_FLOAT32: ClassVar[bool] = False

    mode: Literal["art", "photo"] = "art"
    stride: int = _within(1, 64)
    """Pictures go in with sides that are multiples of this, and at least twice it."""
    margin: int = _within(0, 512)
    """How far, in pixels, a tile must see beyond what it keeps."""
    graphs: dict[str, str] = field(default_factory=dict)
    """The file of each graph."""
    checksums: dict[str, int] = field(default_factory=dict)
    """The CRC-32 of each file of graphs and weights."""
    training: list[dict[str, Any]] = field(default_factory=list)
    """The settings of each stage of training."""


@dataclass(frozen=True, kw_only=True)
class TranslationManifest(Manifest):
    """A model with one look, which takes no style: CUT, or a network for a fixed style."""

    KIND = "translation"


@dataclass(frozen=True, kw_only=True)
class StyledManifest(Manifest):
    """What the kinds that take a style state. Without a `measure` graph, the shipped one serves."""

    GRAPHS: ClassVar[tuple[str, ...]] = (*Manifest.GRAPHS, "describe")

    encoder: str
    """Names the style encoder. A saved style fits every model with the same one."""
    statistics: int = _within(1, 2**31)
    """How many numbers the encoder gives."""
    mixable: bool = True
    """Whether a weighted mean of style codes is a mixed style."""


@dataclass(frozen=True, kw_only=True)
class PaintingManifest(StyledManifest):
    """A model that paints pixels in any style."""

    KIND = "painting"

    noise: bool = False
    """Whether `survey` and `paint` take noise, from which they draw strokes in even areas."""


@dataclass(frozen=True, kw_only=True)
class GradingManifest(StyledManifest):
    """A model that gives a grid of affine colour maps in place of pixels."""

    KIND = "grading"
    NEEDS_FLOAT32 = True  # the maps are fitted to small differences

    mode: Literal["photo"] = "photo"
    contrast_gains: int = _within(0, 64, default=0)
    """Its conditioning starts with this many gains of local contrast."""


@dataclass(frozen=True, kw_only=True)
class HidingManifest(PaintingManifest):
    """A painting model that can also hide the photo in the painting."""

    KIND = "hiding"
    GRAPHS = (*PaintingManifest.GRAPHS, "hide", "decrypt", "restore", "restyle")
    NEEDS_FLOAT32 = True  # 16 bits would lose the hidden signal

    key: str
    """Names the networks that hide."""
    any_painting: bool = False
    """Whether they can hide in paintings besides the model's own."""
    side: int = _within(0, 4096, default=0)
    """Above 0, they take only squares of this side."""
    robust: bool = False
    """Whether they learned to read a carrier after noise or JPEG."""


KINDS = {
    kind.KIND: kind
    for kind in (TranslationManifest, PaintingManifest, GradingManifest, HidingManifest)
}


def to_json(manifest: Manifest) -> dict[str, Any]:
    facts = {"format": FORMAT, "kind": manifest.KIND} | asdict(manifest)
    return facts | {"training": facts.pop("training")}  # last, as it is long


def from_json(facts: dict[str, Any]) -> Manifest:
    """The manifest that a card of the current format states. `ValueError` names a wrong key."""
    given = {key: value for key, value in facts.items() if key not in ("format", "kind")}
    if not isinstance(name := facts.get("kind"), str) or name not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}")
    kind = KINDS[name]
    known = {x.name: x for x in fields(kind)}
    for key, value in given.items():
        if key not in known:
            raise ValueError(f"a {name} model has no {key}")
        allowed = known[key].metadata.get("range")
        if not _conforms(value, known[key].type) or (allowed and value not in allowed):
            raise ValueError(f"{key} cannot be {value!r:.40}")
    required = (x.name for x in known.values() if x.default is x.default_factory is MISSING)
    if absent := [key for key in required if key not in given]:
        raise ValueError(f"it lacks {', '.join(absent)}")
    manifest = kind(**given)
    if absent := [graph for graph in kind.GRAPHS if graph not in manifest.graphs]:
        raise ValueError(f"it lacks the graphs {', '.join(absent)}")
    return manifest


def _conforms(value: Any, annotation: Any) -> bool:
    """Whether a value from JSON is of that type."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return value in arguments
    if origin is None:
        return annotation is Any or type(value) is annotation
    items = value.values() if isinstance(value, dict) else value
    return type(value) is origin and all(_conforms(item, arguments[-1]) for item in items)
