"""The controls, declared once. They are `Stylizer`'s keywords, flags, and the studio's fields."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Literal, get_args

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import scaled

Mode = Literal["art", "photo"]
Method = Literal["brushwork", "fast", "best", "gatys", "wct"]

MAX_STROKE = 8
DEFAULT_STEPS = 100
DEFAULT_DETAIL = 0.5


@dataclass(frozen=True, kw_only=True, eq=False)
class Options:
    """How to paint. A wrong value raises `UnderpaintError`."""

    mode: Mode | None = None
    """art paints, and is the default; photo keeps a photograph, in the style's light"""
    strength: float = 1.0
    """0 gives the input back, 1 is the whole painting"""
    keep_colors: bool = False
    """the style's brushwork in the photo's colours"""
    stroke: Literal["auto", "native"] | float = "auto"
    """size of the brushwork: auto grows with the picture, a number is a multiple of auto,
    native is the finest"""
    detail: float | None = None
    """from 0, loose, to 1, faithful to the photo (default: 0.5)"""
    size: int | None = None
    """reduce the result to this longer side, in pixels"""
    method: Method | None = None
    """brushwork, the default, paints with the style's own strokes; fast is one pass of the network.
    best refines for minutes; gatys and wct are as in their papers. These need the train extra"""
    steps: int | None = None
    """how long the methods best and gatys optimise (default: 100)"""

    def __post_init__(self) -> None:
        is_multiple = isinstance(self.stroke, Real) and 0 < float(self.stroke) <= MAX_STROKE
        rules = {
            "mode": (self.mode in (None, *get_args(Mode)), "art or photo"),
            "strength": (_is_share(self.strength), "from 0 to 1"),
            "stroke": (
                is_multiple or self.stroke in ("auto", "native"),
                f"auto, native or a number above 0 up to {MAX_STROKE}",
            ),
            "detail": (self.detail is None or _is_share(self.detail), "from 0 to 1"),
            "size": (_is_count(self.size), "a whole number of pixels"),
            "method": (self.method in (None, *get_args(Method)), " or ".join(get_args(Method))),
            "steps": (_is_count(self.steps), "at least 1 for a method that optimises"),
        }
        for name, (holds, wanted) in rules.items():
            if not holds:
                raise UnderpaintError(f"{name} must be {wanted}, not {getattr(self, name)!r}")
        if self.steps is not None and self.method not in ("best", "gatys"):
            raise UnderpaintError("steps are for the methods best and gatys; no other optimises")

    @property
    def is_slow(self) -> bool:
        """Whether the method is one of the train extra's."""
        return self.method in ("best", "gatys", "wct")

    @property
    def replaces_pixels(self) -> bool:
        """Whether these options let none of the input's own values pass to the result."""
        return self.strength == 1 and not self.keep_colors

    def result_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """The width and height of the result, for an input of this size."""
        return scaled(size, min((self.size or math.inf) / max(size), 1))

    def magnification(self, size: tuple[int, int]) -> float:
        """How many times larger than the network's own a result's strokes are; at least 1."""
        if self.stroke == "native":
            return 1
        auto = max(round(math.sqrt(size[0] * size[1] / 1e6)), 1)
        return auto if self.stroke == "auto" else max(auto * self.stroke, 1)


def options_in(holder: object) -> dict[str, Any]:
    """The options that an object has as attributes, as keyword arguments."""
    return {x.name: getattr(holder, x.name) for x in fields(Options) if hasattr(holder, x.name)}


def _is_share(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 1


def _is_count(value: object) -> bool:
    return value is None or (isinstance(value, Integral) and int(value) > 0)
