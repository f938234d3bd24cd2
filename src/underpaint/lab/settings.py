"""Training settings that several methods share. Each field is a flag of `underpaint train`."""

import json
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, fields, is_dataclass
from typing import Any, ClassVar, Self

from underpaint.errors import UnderpaintError
from underpaint.lab.data import Cropping, Sampling
from underpaint.lab.nets.vgg import STYLE_LAYERS, Depth

type Stage = dict[str, Any]
"""One run's settings as JSON, as checkpoints and model folders record them."""


@dataclass(frozen=True)
class Settings(ABC):
    """The schedule. Settings shape the result, so a run cannot change them when it resumes."""

    RECIPE: ClassVar[str]

    steps: int
    """Optimiser steps."""
    batch: int
    """Samples a step, over all devices together."""
    seed: int = 0
    warmup: int = 100
    """Steps over which the learning rate rises."""
    decay: float = 0.5
    """The last part of the run, over which the learning rate falls."""
    floor: float = 0.0
    """What it falls to, as a part of its peak."""
    clip: float = 100.0
    """The largest gradient norm."""

    def __post_init__(self) -> None:
        if min(self.steps, self.batch) < 1 or self.seed < 0:
            raise UnderpaintError("steps and batch must be at least 1, and seed at least 0")

    @property
    @abstractmethod
    def sampling(self) -> Sampling:
        """How training pictures are cropped, augmented and paired."""

    @property
    def needs_start(self) -> bool:
        """Whether the run builds on a network that it does not train."""
        return False

    @classmethod
    def from_stage(cls, stage: Stage) -> Self:
        """The settings that a stage recorded. Any that it lacks take their defaults."""
        values = {key: x for key, x in stage.items() if key not in ("recipe", "steps_done")}
        for field in fields(cls):
            if isinstance(field.type, type) and is_dataclass(field.type) and field.name in values:
                values[field.name] = field.type(**values[field.name])
        return cls(**values)

    def to_stage(self) -> Stage:
        return json.loads(json.dumps({"recipe": self.RECIPE} | asdict(self)))

    def rate(self, step: int) -> float:
        """The learning rate at a step, as a part of its peak."""
        falling = (self.steps - step) / max(self.decay * self.steps, 1)
        rising = (step + 1) / max(self.warmup, 1)
        return min(rising, self.floor + (1 - self.floor) * falling, 1)


@dataclass(frozen=True)
class PerceptualSettings(Settings):
    """For methods that pair photos with styles, and take their losses on VGG's features."""

    crop: int = 128
    """The side of a content crop, a multiple of 16."""
    content_sides: tuple[int, int] = (160, 320)
    """Photos are scaled to a short side in this range before cropping."""
    style_crop: int = 256
    style_sides: tuple[int, int] = (256, 448)
    style_pool: int = 320
    """How many analysed style crops are in use at a time; each takes about 2 MB."""
    style_reuse: int = 20
    """How many samples each style crop serves, on average."""
    content_pool: int = 128
    """How many analysed content crops are in use at a time; each takes 2 MB at 128 px."""
    content_reuse: int = 6
    vgg: Depth = "vgg16"
    pretrained: bool = True
    """Fetch ImageNet weights for VGG. Random ones serve only for tests."""
    ccpl_layers: int = 3
    """How many of VGG's layers CCPL is applied on, from the deepest; 0 turns it off."""
    anchors: int = 8
    """Places that CCPL draws in each layer; each gives eight difference vectors."""
    temperature: float = 0.07

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.crop % 16 or self.style_crop % 16 or min(self.crop, self.style_crop) < 32:
            raise UnderpaintError("crop and style-crop must be multiples of 16, from 32 up")
        if not 0 <= self.ccpl_layers <= len(self.layers):
            raise UnderpaintError(f"ccpl-layers must be from 0 to {len(self.layers)}")
        if self.anchors < 1 or not self.temperature > 0:
            raise UnderpaintError("anchors must be at least 1, and temperature above 0")

    @property
    def layers(self) -> tuple[str, ...]:
        """VGG's layers for the style loss. The content loss is taken at the last."""
        return STYLE_LAYERS

    @property
    def sampling(self) -> Sampling:
        return Sampling(
            Cropping(self.crop, self.content_sides, self.content_pool, self.content_reuse),
            Cropping(self.style_crop, self.style_sides, self.style_pool, self.style_reuse),
        )
