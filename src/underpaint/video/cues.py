"""What changes from frame to frame at the user's wish: moving masks, and a ramp of strength."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from underpaint.media.clips import Clip, Frame
from underpaint.media.masks import Mask
from underpaint.media.mattes import Matte, MatteReader
from underpaint.options import ClipOptions


@dataclass(frozen=True)
class Cue:
    """How one frame is painted."""

    masks: Sequence[Mask] | None = None
    """This frame's masks, in place of the painter's own."""
    share: float = 1
    """The share of the painter's strength that this frame gets."""


type Cues = Callable[[Frame], Cue]
"""Gives a frame's cue. It must be called for each frame of one clip, in order."""


@contextmanager
def open_cues(
    clip: Clip, square: bool, masks: Sequence[Mask | Matte], options: ClipOptions
) -> Iterator[Cues]:
    """The cues for a clip that was opened with this `square`."""
    with ExitStack() as stack:
        readers = [
            stack.enter_context(x.beside(clip, square)) if isinstance(x, Matte) else x
            for x in masks
        ]
        yield lambda frame: Cue(
            [x.mask_for(frame) if isinstance(x, MatteReader) else x for x in readers],
            options.share_at(clip.origin + frame.time),
        )
