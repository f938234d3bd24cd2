"""The controls, declared once for the API and the command line."""

import math
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import scaled

Mode = Literal["art", "photo"]
Stroke = Literal["auto", "native"] | float

MAX_STROKE = 8


def stroke(text: str) -> Any:
    return text if text in ("auto", "native") else float(text)


def _option(default: Any, parse: Any, help: str) -> Any:
    return field(default=default, metadata={"type": parse, "help": help})


@dataclass(frozen=True)
class Options:
    mode: Mode | None = _option(
        None, str, "art paints, and is the default; photo keeps a photograph, in the style's light"
    )
    strength: float = _option(1.0, float, "0 gives the input back, 1 is the whole painting")
    keep_colors: bool = _option(False, bool, "the style's brushwork in the photo's colours")
    stroke: Stroke = _option(
        "auto",
        stroke,
        "size of the brushwork: auto grows with the picture, a number is a multiple of auto, "
        "native is the finest",
    )
    size: int | None = _option(None, int, "reduce the result to this longer side, in pixels")

    def __post_init__(self) -> None:
        if self.mode not in (None, "art", "photo"):
            raise UnderpaintError(f"mode must be art or photo, not {self.mode!r}")
        if not (isinstance(self.strength, Real) and 0 <= self.strength <= 1):
            raise UnderpaintError(f"strength must be from 0 to 1, not {self.strength!r}")
        is_multiple = isinstance(self.stroke, Real) and 0 < float(self.stroke) <= MAX_STROKE
        if not is_multiple and self.stroke not in ("auto", "native"):
            raise UnderpaintError(
                f"stroke must be auto, native or a number above 0 up to {MAX_STROKE}, "
                f"not {self.stroke!r}"
            )
        if self.size is not None and not (isinstance(self.size, Integral) and self.size > 0):
            raise UnderpaintError(f"size must be a whole number of pixels, not {self.size!r}")

    @property
    def replaces_pixels(self) -> bool:
        """Whether none of the input's own values pass to the result."""
        return self.strength == 1 and not self.keep_colors

    def fitted(self, size: tuple[int, int]) -> tuple[int, int]:
        """The size of the result."""
        return scaled(size, min((self.size or math.inf) / max(size), 1))

    def reduced(self, size: tuple[int, int]) -> tuple[int, int]:
        """The size at which a result of this size gets its strokes."""
        return scaled(size, 1 / self.magnification(size))

    def magnification(self, size: tuple[int, int]) -> float:
        """How many times larger than the network's own the strokes are to be; at least 1."""
        if self.stroke == "native":
            return 1
        auto = max(round(math.sqrt(size[0] * size[1] / 1e6)), 1)
        return auto if self.stroke == "auto" else max(auto * self.stroke, 1)
