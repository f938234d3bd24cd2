"""Settings of the compact networks."""

from dataclasses import dataclass, field, replace
from functools import partial

from underpaint.errors import UnderpaintError
from underpaint.lab.augmentation import cut_out_sometimes, vary_busier
from underpaint.lab.data import Sampling
from underpaint.lab.settings import PerceptualSettings


@dataclass(frozen=True)
class Weights:
    """The weight of each loss."""

    content: float = 1.0
    style: float = 16.0
    ccpl: float = 1.0
    gram: float = 45.0
    marks: float = 0.0
    """The relaxed earth mover's distance to the style's features."""
    palette: float = 150.0
    """The sliced Wasserstein distance to the style's colours, in RGB."""
    tones: float = 0.0
    """The same in CIELAB."""
    structure: float = 3.0
    light: float = 0.0
    halo: float = 0.0
    glow: float = 0.0
    lattice: float = 0.0
    range: float = 200.0
    shift: float = 80.0
    """Equivariance to motion and noise."""
    headroom: float = 0.0
    """Widens the ranges of quantised maps where that costs little, for unusual styles."""


@dataclass(frozen=True)
class ConditionedSettings(PerceptualSettings):
    """What the artistic and the photo network share."""

    muon_rate: float = 0.012
    """The peak learning rate of hidden weights."""
    adam_rate: float = 1e-3
    """The peak learning rate of the rest."""
    colour_match: float = 0.0
    """From 0 to below 1: how far the colours are corrected towards the style's mean and covariance.
    Not for a first artistic stage: with it, only weight decay holds the scale of activations."""
    widths: tuple[int, int, int] = (16, 32, 64)
    """Channels at 1/2, 1/4 and 1/8 of the resolution."""
    hidden: int = 256
    """The width of the style MLP."""


@dataclass(frozen=True)
class CompactSettings(ConditionedSettings):
    RECIPE = "compact"

    weights: Weights = field(default_factory=Weights)
    depths: tuple[int, int, int] = (1, 2, 3)
    """Residual blocks at 1/2, 1/4 and 1/8 of the resolution. A later stage may have fewer."""
    stills: float = 0.0
    """The share of steps that train for still pictures, which get grain; the rest train for clips.
    At 0 the network has no grain, and paints both alike."""
    clip_weights: Weights = field(default_factory=Weights)
    """The weights on steps for clips, if there are also steps for stills."""
    motion: float = 0.0
    """How far, in pixels, a clip's next frame is bent, besides being moved."""
    rounding: bool = False
    """Quantisation-aware training for clips, which are then painted in 8-bit integers."""
    backdrops: float = 0.0
    """The share of photos that are cut out and laid on one colour, as logos and products are."""
    revive: bool = False
    """Begin by replacing the encoder's dead filters."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.depths) < 0:
            raise UnderpaintError("depths must be at least 0")

    @property
    def sampling(self) -> Sampling:
        plain, backdrop = super().sampling, partial(cut_out_sometimes, share=self.backdrops)
        return Sampling(
            replace(plain.content, augment=backdrop), replace(plain.style, augment=vary_busier)
        )
