"""All that can be set for the compact SCTNet."""

from dataclasses import dataclass, field

from underpaint.lab.recipes.pairs import PairSettings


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
class SmallSettings(PairSettings):
    """For either mode."""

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
class CompactSettings(SmallSettings):
    RECIPE = "compact"

    weights: Weights = field(default_factory=Weights)
