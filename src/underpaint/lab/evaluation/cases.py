"""What is evaluated: pictures and clips, each with a style."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, islice, product, zip_longest
from pathlib import Path

from PIL import Image, ImageOps

from underpaint.errors import UnderpaintError
from underpaint.lab.evaluation.flow import Flow
from underpaint.lab.evaluation.metrics import LEAST_SIDE, with_area
from underpaint.media import files, folders, pictures
from underpaint.media.arrays import Pixels, flatten, size_of, to_array

CHAIN = 5  # restyles in a row, when reversal is scored
LARGEST_AREA = 100  # megapixels


@dataclass(frozen=True)
class Protocol:
    """How inputs are prepared, and which frames are compared."""

    side: int | None = None
    """Everything is cut to a central square and scaled to this, except clips with true flow."""
    frames: int = 50
    """The most that are read of a clip."""
    every: int = 1
    """Frames are compared from the first, and from every so many after it."""
    area: float | None = None
    """Photos and clips without true flow are scaled to this many megapixels; styles are not."""

    def __post_init__(self) -> None:
        if self.frames < 2 or self.every < 1 or (self.side is not None and self.side < LEAST_SIDE):
            raise UnderpaintError(
                f"frames must be at least 2, every at least 1, and side at least {LEAST_SIDE}"
            )
        if self.area is not None and (self.side or not 0 < self.area <= LARGEST_AREA):
            raise UnderpaintError(
                f"area must be above 0 and at most {LARGEST_AREA} megapixels, and excludes side"
            )


@dataclass(eq=False)
class Case:
    """A photo, video or folder of frames, with the style to paint it in."""

    content: Path
    style: Path | None
    protocol: Protocol
    later: Sequence[Path] = ()
    """The styles that follow its own, for a chain of restyles."""

    @property
    def name(self) -> str:
        """The stem of the file name that `stylize` would give the result."""
        return f"{self.content.stem}-{self.style.stem if self.style else 'translated'}"

    @functools.cached_property
    def true_flow(self) -> list[tuple[Path, Path | None]]:
        """Each .flo file with its occlusion mask, found among the frames or in Sintel's layout."""
        if not self.content.is_dir():
            return []
        clip = self.content.resolve()
        root, name = clip.parent.parent, clip.name
        flows = _sorted(clip, "*.flo") or _sorted(root / "flow" / name, "*.flo")
        masks = _sorted(clip, "occlusions*.png") or _sorted(root / "occlusions" / name, "*.png")
        if masks and len(masks) != len(flows):
            raise UnderpaintError(f"{self.content}: {len(masks)} occlusions for {len(flows)} flows")
        return list(zip_longest(flows, masks))

    def read_content(self) -> list[Pixels]:
        """The clip's frames, or the one photo, at the protocol's size."""
        frames, area = self.read(self.content), self.protocol.area
        return [with_area(x, area * 1e6) for x in frames] if area and not self.true_flow else frames

    def read(self, path: Path) -> list[Pixels]:
        """The frames, or the one picture, at `path`, cut to the protocol's square if it has one."""
        frames = _frames(path, self.protocol.frames)
        return frames if self.true_flow else [self._cropped(frame) for frame in frames]

    def read_style(self) -> Pixels | None:
        return self._style(self.style) if self.style else None

    def read_styles(self) -> list[Pixels]:
        """The case's own style, then the `later` ones."""
        return [self._style(path) for path in (self.style, *self.later) if path]

    def flow(self, frames: Sequence[Pixels], start: int, interval: int) -> Flow:
        """From frame `start` to `interval` frames later: true if it is known, else estimated."""
        if interval == 1 and start < len(self.true_flow):
            return Flow.read(*self.true_flow[start], size_of(frames[0]))
        return Flow.estimate(frames[start], frames[start + interval])

    def _style(self, path: Path) -> Pixels:
        return self._cropped(_frames(path, 1)[0])

    def _cropped(self, pixels: Pixels) -> Pixels:
        if not (side := self.protocol.side):
            return pixels
        image = ImageOps.fit(Image.fromarray(pixels), (side, side), Image.Resampling.LANCZOS)
        return to_array(image)


def cases(
    contents: Sequence[Path], styles: Sequence[Path], protocol: Protocol, every_pair: bool = False
) -> list[Case]:
    """Pair each content with the next style in turn or, if `every_pair`, with all of them."""
    given: Sequence[Path | None] = styles if styles else [None]
    turns = range(len(given))
    pairs = product(contents, turns) if every_pair else zip(contents, cycle(turns))
    found = [
        Case(content, given[i], protocol, list(islice(cycle(styles), i + 1, i + 1 + CHAIN)))
        for content, i in pairs
    ]
    names = [case.name for case in found]
    if len(set(names)) < len(names):
        raise UnderpaintError(f"{max(names, key=names.count)}: two pairs would have this name")
    return found


def media_in(paths: Sequence[Path], clips: bool = False) -> list[Path]:
    """The paths, with each folder replaced by the pictures in it.

    With `clips`, a folder is replaced by the videos and folders in it. One that has only pictures
    stays, as the frames of a clip.
    """
    found = []
    for path in paths:
        inside = folders.listing(path) if path.is_dir() else []
        stills = [p for p in inside if p.suffix.lower() in pictures.SUFFIXES]
        moving = [p for p in inside if p.is_dir() or p.suffix.lower() in files.VIDEO_SUFFIXES]
        if not path.is_dir() or (clips and stills and not moving):
            found.append(path)
        elif wanted := moving if clips else stills:
            found += wanted
        else:
            raise UnderpaintError(f"{path}: no {'clips' if clips else 'pictures'} here")
    return found


def _sorted(folder: Path, pattern: str) -> list[Path]:
    return [p for p in folders.listing(folder) if p.match(pattern)] if folder.is_dir() else []


def _frames(path: Path, most: int) -> list[Pixels]:
    if path.is_dir():
        stills = [p for p in media_in([path]) if not p.match("occlusions*")]
        frames = [pictures.read_picture(p) for p in stills[:most]]
    elif files.is_clip(path):
        with files.open_clip(path, Fraction(25), square=True) as clip:
            frames = list(islice((x.pixels for x in clip.frames()), most))
    else:
        frames = [pictures.read_picture(path)]
    if len({size_of(frame) for frame in frames}) != 1 or min(size_of(frames[0])) < LEAST_SIDE:
        raise UnderpaintError(f"{path}: needs one size, of at least {LEAST_SIDE} pixels each way")
    return [flatten(frame) for frame in frames]
