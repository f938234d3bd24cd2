"""Training pictures, and their loading through torch's `DataLoader`.

Crops and samples are numbered, and each follows from the seed and its number alone. So a run sees
the same data when it resumes, and with any number of workers or devices.

Running VGG on a crop costs as much as training on it. So each analysed crop stays in a pool, a
window that slides along the numbers, and serves several samples.
"""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, get_worker_info

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, flatten
from underpaint.media.pictures import SUFFIXES, read_picture

type Batch = dict[str, Any]
"""Named tensors whose first axis is the sample."""
type Crop = Callable[[], Image.Image]
type Augment = Callable[[Crop, np.random.Generator], Image.Image]
"""Makes a training picture from one or more random crops. Workers need it to be picklable."""

CONTENT, STYLE, PAIRING = range(3)  # separate streams of random numbers
CACHED_PICTURES = 3000  # of one folder, over all workers


@dataclass(frozen=True)
class Cropping:
    """Squares of `size`, cut from pictures whose short side is scaled to within `sides`.

    `pool` analysed crops are kept at a time, and each serves `reuse` samples on average.
    """

    size: int
    sides: tuple[int, int]
    pool: int = 1
    reuse: int = 1
    augment: Augment | None = None

    def __post_init__(self) -> None:
        if min(self.pool, self.reuse) < 1 or not 0 < self.sides[0] <= self.sides[1]:
            raise UnderpaintError("pools, reuse and sides must be at least 1, and sides in order")


@dataclass(frozen=True)
class Sampling:
    """A sample holds one content crop and one style crop, or two with `second_style`."""

    content: Cropping
    style: Cropping
    second_style: bool = False


class Sample(NamedTuple):
    """The analysed crops of one sample, and a generator for any further draws."""

    rng: np.random.Generator
    pair: Batch
    second_style: Batch
    """Empty unless the sampling asks for it."""


class Pictures:
    """The pictures under a folder, at any depth, or one. Unreadable ones collect in `skipped`."""

    def __init__(self, folder: Path, cropping: Cropping) -> None:
        self.folder, self.cropping = folder, cropping
        inside = [folder] if folder.is_file() else folder.rglob("*")
        self.paths = sorted(p for p in inside if p.suffix.lower() in SUFFIXES)
        self.skipped: set[Path] = set()
        if not self.paths:
            raise UnderpaintError(f"{folder}: no pictures here")

    def __getstate__(self) -> dict[str, Any]:
        """Workers get no copy of the cache."""
        return {name: x for name, x in vars(self).items() if name != "_read"}

    def crop(self, rng: np.random.Generator, size: int | None = None) -> Pixels:
        """A random, augmented square as uint8 (size, size, 3)."""
        crop = functools.partial(self._square, rng, size or self.cropping.size)
        augment = self.cropping.augment
        return np.asarray(augment(crop, rng) if augment else crop())

    def _square(self, rng: np.random.Generator, size: int) -> Image.Image:
        picture = self._draw(rng)
        span = min(picture.size) * min(1, size / rng.uniform(*self.cropping.sides))
        left, top = (rng.uniform(0, side - span) for side in picture.size)
        box = left, top, left + span, top + span
        square = picture.resize((size, size), Image.Resampling.LANCZOS, box)
        return ImageOps.mirror(square) if rng.random() < 0.5 else square

    def _draw(self, rng: np.random.Generator) -> Image.Image:
        while len(self.skipped) < len(self.paths):
            path = self.paths[rng.integers(len(self.paths))]
            try:
                return self._read(path, self.cropping.sides[1])
            except UnderpaintError:
                self.skipped.add(path)
        raise UnderpaintError(f"{self.folder}: none of its pictures can be read")

    @functools.cached_property
    def _read(self) -> Callable[[Path, int], Image.Image]:
        worker = get_worker_info()
        return functools.lru_cache(
            CACHED_PICTURES // worker.num_workers if worker else CACHED_PICTURES
        )(_reduced)


def _reduced(path: Path, side: int) -> Image.Image:
    picture = Image.fromarray(flatten(read_picture(path)))
    if min(picture.size) <= side:
        return picture
    return ImageOps.cover(picture, (side, side), Image.Resampling.LANCZOS)


@dataclass
class _Draw:
    """A crop that a sample takes from a pool. A worker adds its `pixels` if it is new there."""

    stream: int
    number: int
    slot: int
    is_new: bool
    pixels: Pixels | None = None


type _Step = list[tuple[np.random.Generator, list[_Draw]]]


class Data(Dataset[Any]):
    """A run's pictures. Crops come as RGB in [0, 1], (1, 3, H, W), on `device`."""

    def __init__(self, sampling: Sampling, seed: int, content: Path, style: Path) -> None:
        self.seed, self.device = seed, torch.device("cpu")
        self.pictures = Pictures(content, sampling.content), Pictures(style, sampling.style)
        self._streams = [STYLE, CONTENT, STYLE] if sampling.second_style else [STYLE, CONTENT]

    @property
    def skipped(self) -> set[Path]:
        """The files found unreadable so far."""
        return self.pictures[CONTENT].skipped | self.pictures[STYLE].skipped

    def content(self, number: int, size: int | None = None) -> Tensor:
        return to_tensor([self._crop(CONTENT, number, size)], self.device)

    def style(self, number: int) -> Tensor:
        return to_tensor([self._crop(STYLE, number)], self.device)

    def samples(
        self, steps: Iterable[range], analysers: Sequence[Callable[[Tensor], Batch]], workers: int
    ) -> Iterator[list[Sample]]:
        """For each range of sample numbers, those samples.

        `workers` processes read and crop ahead. The `analysers`, of a content crop and of a style
        crop, run in this process, on the device.
        """
        pools: dict[tuple[int, int], Batch] = {}

        def analysed(draw: _Draw) -> Batch:
            if draw.pixels is not None:
                pixels = to_tensor([draw.pixels], self.device)
                pools[draw.stream, draw.slot] = analysers[draw.stream](pixels)
            return pools[draw.stream, draw.slot]

        def sample(rng: np.random.Generator, draws: list[_Draw]) -> Sample:
            style, content, *second = map(analysed, draws)
            return Sample(rng, style | content, second[0] if second else {})

        # With a generator of its own, the loader draws nothing from torch's global one.
        loader = DataLoader(
            self, None, sampler=self._plan(steps), num_workers=workers, generator=torch.Generator()
        )
        for loaded in loader:
            if isinstance(loaded, UnderpaintError):
                raise loaded
            step, skipped = loaded
            for pictures, paths in zip(self.pictures, skipped, strict=True):
                pictures.skipped |= paths
            yield [sample(rng, draws) for rng, draws in step]

    def __getitem__(self, step: _Step) -> tuple[_Step, list[set[Path]]] | UnderpaintError:
        """A worker's job: the step with the pixels of its new crops, and the unreadable files."""
        try:
            for draw in (draw for _, draws in step for draw in draws if draw.is_new):
                draw.pixels = self._crop(draw.stream, draw.number)
        except UnderpaintError as error:
            return error  # the loader would put a traceback into the message of a raised one
        return step, [set(pictures.skipped) for pictures in self.pictures]

    def _plan(self, steps: Iterable[range]) -> Iterator[_Step]:
        """Choose each sample's crops, and track what the pools will hold by then."""
        held: dict[tuple[int, int], int] = {}

        def draw(stream: int, sample: int, rng: np.random.Generator) -> _Draw:
            cropping = self.pictures[stream].cropping
            number = sample // cropping.reuse + int(rng.integers(cropping.pool))
            slot = number % cropping.pool
            is_new, held[stream, slot] = held.get((stream, slot)) != number, number
            return _Draw(stream, number, slot, is_new)

        for samples in steps:
            rngs = {n: np.random.default_rng([self.seed, PAIRING, n]) for n in samples}
            yield [(rng, [draw(s, n, rng) for s in self._streams]) for n, rng in rngs.items()]

    def _crop(self, stream: int, number: int, size: int | None = None) -> Pixels:
        return self.pictures[stream].crop(np.random.default_rng([self.seed, stream, number]), size)


def collate(samples: Sequence[Batch]) -> Batch:
    """Join samples along their first axis. The content is channels-last, which convolves faster."""
    batch = {key: torch.cat([sample[key] for sample in samples]) for key in samples[0]}
    return batch | {"content": batch["content"].contiguous(memory_format=torch.channels_last)}


def to_tensor(pictures: Sequence[Image.Image | Pixels], device: torch.device) -> Tensor:
    """From uint8 pictures to RGB in [0, 1] as (N, 3, H, W), channels last in memory."""
    return torch.from_numpy(np.array(pictures)).to(device).permute(0, 3, 1, 2) / 255
