"""All that can be set for the compact SCTNet."""

from dataclasses import dataclass, field
from typing import Any, Self

from underpaint.errors import UnderpaintError
from underpaint.lab.nets.vgg import Depth
from underpaint.lab.recipes.base import Settings


@dataclass(frozen=True)
class Weights:
    """The weight of each loss."""

    content: float = 1.0
    style: float = 16.0
    ccpl: float = 1.0
    gram: float = 45.0
    palette: float = 150.0
    structure: float = 3.0
    halo: float = 0.0
    range: float = 200.0
    shift: float = 80.0


@dataclass(frozen=True)
class CompactSettings(Settings):
    RECIPE = "compact"

    weights: Weights = field(default_factory=Weights)
    muon_rate: float = 0.012
    """The peak learning rate of hidden weights."""
    adam_rate: float = 1e-3
    """The peak learning rate of the rest."""
    crop: int = 128
    """The side of a content crop, a multiple of 16."""
    content_sides: tuple[int, int] = (160, 320)
    """Photos are scaled to a short side in this range before cropping."""
    style_crop: int = 256
    style_sides: tuple[int, int] = (256, 448)
    style_pool: int = 320
    """How many analysed style crops are in use at a time; each takes 0.7 MB."""
    style_reuse: int = 20
    """How many samples each style crop serves, on average."""
    content_pool: int = 128
    """How many analysed content crops are in use at a time; each takes 2 MB at 128 px."""
    content_reuse: int = 6
    colour_match: float = 0.0
    """From 0 to below 1: how far the colours are corrected towards the style's mean and covariance.
    Not for a first stage: with it, only weight decay holds the scale of the activations."""
    vgg: Depth = "vgg16"
    pretrained: bool = True
    """Fetch ImageNet weights for VGG. Random ones serve only for tests."""
    widths: tuple[int, int, int] = (16, 32, 64)
    """Channels at 1/2, 1/4 and 1/8 of the resolution."""
    hidden: int = 256
    """The width of the style MLP."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.crop % 16 or self.style_crop % 16 or min(self.crop, self.style_crop) < 32:
            raise UnderpaintError("crop and style-crop must be multiples of 16, from 32 up")

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return super().from_json(fields | {"weights": Weights(**fields["weights"])})
