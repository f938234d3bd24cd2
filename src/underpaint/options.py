"""The controls, declared once. They are `Stylizer`'s keywords, flags, and the studio's fields."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Literal, get_args

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import scaled
from underpaint.media.clips import Span
from underpaint.media.decoding import check_size

Mode = Literal["art", "photo"]
Method = Literal["brushwork", "fast", "best", "gatys", "wct"]
Codec = Literal["h264", "hevc", "av1", "vp9", "prores"]
Time = float | Fraction | str
Ramp = Mapping[Any, float] | str

MAX_STROKE = 8
DEFAULT_STEPS = 100
DEFAULT_DETAIL = 0.5
DEFAULT_FPS = Fraction(25)
CLOCK_TIME = re.compile(r"(\d{1,6}:){0,2}(\d{1,9}(\.\d{0,20})?|\.\d{1,20})")


@dataclass(frozen=True, kw_only=True, eq=False)
class Options:
    """How to paint. A wrong value raises `UnderpaintError`."""

    mode: Mode | None = None
    """art paints, and is the default; photo keeps a photograph, in the style's look"""
    strength: float = 1.0
    """0 gives the input back, 1 is the whole painting"""
    palette: Literal["auto"] | float = "auto"
    """in photo mode, from 0, the style's grade alone, to 1, its whole palette and light; auto goes
    as far as the two scenes are alike"""
    keep_colors: bool = False
    """the style's brushwork in the photo's colours"""
    invert_mask: bool = False
    """paint where a mask is black or clear, so that a cut-out protects its subject"""
    stroke: Literal["auto", "native"] | float = "auto"
    """size of the brushwork: auto grows with the picture, a number is a multiple of auto,
    native is the finest"""
    detail: float | None = None
    """from 0, loose, to 1, faithful to the photo (default: 0.5)"""
    size: int | None = None
    """reduce the result to this longer side, in pixels"""
    enlarge: bool = False
    """let size enlarge a smaller picture too, with brushwork at the new size"""
    panorama: bool = False
    """join the left and right ends without a seam; a picture tagged as 360 degrees always is"""
    method: Method | None = None
    """brushwork, the default, paints with the style's own strokes; fast is one pass of the network.
    best refines for minutes; gatys and wct are as in their papers. These need the train extra"""
    steps: int | None = None
    """how long the methods best and gatys optimise (default: 100)"""

    def __post_init__(self) -> None:
        for name, value in options_in(self).items():
            if isinstance(value, np.ndarray):  # the rules below could not compare it
                raise UnderpaintError(f"{name} must be one value, not an array")
        is_multiple = isinstance(self.stroke, Real) and 0 < float(self.stroke) <= MAX_STROKE
        rules = {
            "mode": (self.mode in (None, *get_args(Mode)), "art or photo"),
            "strength": (_is_share(self.strength), "from 0 to 1"),
            "palette": (_is_share(self.palette) or self.palette == "auto", "auto or from 0 to 1"),
            "stroke": (
                is_multiple or self.stroke in ("auto", "native"),
                f"auto, native or a number above 0 up to {MAX_STROKE}",
            ),
            "detail": (self.detail is None or _is_share(self.detail), "from 0 to 1"),
            "size": (_is_count(self.size), "a whole number of pixels"),
            "method": (self.method in (None, *get_args(Method)), " or ".join(get_args(Method))),
            "steps": (_is_count(self.steps), "at least 1 for a method that optimises"),
        }
        switches = (x.name for x in fields(self) if x.type is bool)
        rules |= {x: (getattr(self, x) in (True, False), "True or False") for x in switches}
        for name, (holds, wanted) in rules.items():
            if not holds:
                raise UnderpaintError(f"{name} must be {wanted}, not {getattr(self, name)!r}")
        if self.enlarge and self.size is None:
            raise UnderpaintError("enlarge needs a size to enlarge to")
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
        if self.size is None or (self.size >= max(size) and not self.enlarge):
            return size
        check_size(result := scaled(size, self.size / max(size)), f"size {self.size}")
        return result

    def magnification(self, size: tuple[int, int]) -> float:
        """How many times larger than the network's own a result's strokes are; at least 1."""
        if self.stroke == "native":
            return 1
        auto = max(round(math.sqrt(size[0] * size[1] / 1e6)), 1)
        return auto if self.stroke == "auto" else max(auto * self.stroke, 1)


@dataclass(frozen=True, kw_only=True)
class ClipOptions:
    """Which part of a clip to paint, and how to write it. They are keywords of `Stylizer.write`."""

    start: Time | None = field(default=None, metadata={"metavar": "TIME", "alias": "-ss"})
    """begin at this time of a clip, such as 83.5 or 1:23.5; a picture gets that one frame"""
    end: Time | None = field(default=None, metadata={"metavar": "TIME", "alias": "-to"})
    """stop at this time of the clip"""
    fps: float | Fraction | None = field(default=None, metadata={"metavar": "RATE"})
    """rate of a folder of frames (default: 25)"""
    ramp: Ramp | None = field(default=None, metadata={"metavar": "TIME=SHARE,..."})
    """vary the strength over a clip: 0=0,2=1 brings the painting in over its first two seconds"""
    codec: Codec | None = None
    """the codec of a video (default: h264, but hevc to keep 10 bits, and vp9 in .webm)"""
    quality: int | None = None
    """the quality of a video, from 1, the smallest, to 100, the best (default: 70)"""

    def __post_init__(self) -> None:
        if (span := self.span).end is not None and span.end <= span.start:
            raise UnderpaintError(f"end must be after start, not {self.end}")
        if self.fps is not None and not (isinstance(self.fps, Real) and 0.01 <= self.fps <= 1000):
            raise UnderpaintError(f"fps must be from 0.01 to 1000, not {self.fps}")
        if self.codec not in (None, *get_args(Codec)):
            raise UnderpaintError(
                f"codec must be {' or '.join(get_args(Codec))}, not {self.codec!r}"
            )
        if not _is_count(self.quality) or (self.quality or 0) > 100:
            raise UnderpaintError(
                f"quality must be a whole number from 1 to 100, not {self.quality!r}"
            )
        self.share_at(Fraction(0))  # a bad ramp raises

    @property
    def given(self) -> list[str]:
        """The names of the options that were given."""
        return [x.name for x in fields(self) if getattr(self, x.name) is not None]

    @property
    def span(self) -> Span:
        start = seconds(0 if self.start is None else self.start, "start")
        return Span(start, None if self.end is None else seconds(self.end, "end"))

    @property
    def rate(self) -> Fraction:
        return Fraction(self.fps or DEFAULT_FPS).limit_denominator(1001)

    def share_at(self, time: Fraction) -> float:
        """The share of the strength that the ramp gives at this second of the input."""
        return 1 if self.ramp is None else float(np.interp(float(time), *self._ramp_points))

    @cached_property
    def _ramp_points(self) -> tuple[list[float], list[float]]:
        """The times of the ramp in rising order, in seconds, and the share at each."""
        pairs: list[Any] = list(self.ramp.items()) if isinstance(self.ramp, Mapping) else []
        if isinstance(self.ramp, str):
            parts = (part.strip().partition("=") for part in self.ramp.split(","))
            with suppress(ValueError):
                pairs = [(time, float(share)) for time, _, share in parts]
        points = {seconds(time, "each time of a ramp"): share for time, share in pairs}
        if len(points) < max(len(pairs), 2) or not all(map(_is_share, points.values())):
            raise UnderpaintError(
                "ramp must give two or more different times a share from 0 to 1, "
                f"such as 0=0,2=1, not {self.ramp!r}"
            )
        return [float(time) for time in sorted(points)], [points[time] for time in sorted(points)]


def seconds(time: object, name: str) -> Fraction:
    """A number of seconds, or text in FFmpeg's form [[HH:]MM:]SS[.s]. Errors call it `name`."""
    if isinstance(time, str) and CLOCK_TIME.fullmatch(time):
        parts = enumerate(reversed(time.split(":")))
        return sum((Fraction(part) * 60**place for place, part in parts), Fraction(0))
    if isinstance(time, Real) and 0 <= float(time) < 1e9:
        return Fraction(float(time)).limit_denominator(10**6)
    raise UnderpaintError(f"{name} must be a time, such as 83.5 or 1:23.5, not {time!r}")


def options_in(holder: object) -> dict[str, Any]:
    """The options that an object has as attributes, as keyword arguments."""
    return {x.name: getattr(holder, x.name) for x in fields(Options) if hasattr(holder, x.name)}


def _is_share(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 1


def _is_count(value: object) -> bool:
    number = isinstance(value, Integral) and not isinstance(value, bool) and int(value) > 0
    return value is None or number
