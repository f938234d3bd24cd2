"""What videos, animations and folders of frames have in common."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

lazy from av import Packet
lazy from av.container import InputContainer

from underpaint.media.arrays import Pixels

PIPE = Path("-")
"""As an input, standard input; as an output, standard output."""


@dataclass(frozen=True)
class Frame:
    """One picture of a clip. `time` counts from the clip's start; both times are in seconds."""

    pixels: Pixels
    time: Fraction
    duration: Fraction


@dataclass(frozen=True)
class Span:
    """A part of a clip, in seconds. With no `end` it runs to the clip's own."""

    start: Fraction = Fraction(0)
    end: Fraction | None = None

    @property
    def is_instant(self) -> bool:
        return self.end == self.start


ALL = Span()


@dataclass(frozen=True)
class ColourTags:
    """How a video's YUV stands for colours, by FFmpeg's numbers. The default is BT.709, limited."""

    matrix: int = 1
    range: int = 1
    primaries: int = 1
    transfer: int = 1


type Progress = Callable[[int, int | None], None]
"""A callback for the number of items done, and about how many there are, if that is known."""
type Container = InputContainer  # a dataclass would load PyAV to read the bare name
type Items = Generator[Frame | Packet]


@dataclass(frozen=True)
class Clip:
    """A stream of frames of one size, at least one, with the packets of other tracks between."""

    path: Path
    items: Items
    count: int | None
    """About how many frames will come; only for showing progress."""
    rate: Fraction
    """The usual number of frames a second."""
    tick: Fraction = Fraction(1, 1000)
    """The time base: the unit, in seconds, that the file stored times in."""
    plays: int = 0
    """How often an animation plays; 0 is for ever."""
    aspect: Fraction = Fraction(1)
    """The width of a pixel over its height."""
    colour: ColourTags = field(default_factory=ColourTags)
    container: Container | None = None
    """Where the other tracks come from."""
    duration: Fraction | None = None
    """About how many seconds it lasts, if the file says."""
    origin: Fraction = Fraction(0)
    """The second of the whole clip at which this part of it begins."""
    delay: Fraction = Fraction(0)
    """The seconds by which the whole clip's first frame comes after its sound begins."""
    bits: int = 8
    """The depth of each channel in the file."""
    is_deep: bool = False
    """Whether its frames are uint16."""

    def frames(self) -> Iterator[Frame]:
        """Read on through `items`, and drop the packets."""
        return (item for item in self.items if isinstance(item, Frame))


def spread(
    clip: Clip, work: Callable[[Pixels], Pixels], most: int, progress: Progress | None = None
) -> list[Pixels]:
    """Apply `work` to at most `most` evenly spaced frames, reading the whole clip once."""
    done: list[Pixels] = []
    step = max((clip.count or 0) // most, 1)
    for number, frame in enumerate(clip.frames()):
        if number % step == 0:
            done.append(work(frame.pixels))
            if len(done) > most:
                done, step = done[::2], 2 * step
        if progress:
            progress(number + 1, clip.count)
    return done
