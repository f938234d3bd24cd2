"""Training the photo network: VGG to relu3_1, CCPL from relu1_1, and photos as styles."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from torch import Tensor

from underpaint.lab.augmentation import grade
from underpaint.lab.data import Batch, Sample, Sampling
from underpaint.lab.losses import photographic
from underpaint.lab.losses.pixels import range_loss
from underpaint.lab.methods.compact.base import ConditionedRecipe
from underpaint.lab.methods.compact.settings import ConditionedSettings
from underpaint.lab.methods.photo import guided
from underpaint.lab.methods.photo.network import PhotoSCTNet
from underpaint.lab.nets.vgg import PHOTO_LAYERS
from underpaint.lab.recipe import Losses, weighted

OWN_STYLE = 0.05  # the share of photos that are their own reference, and so should not change


@dataclass(frozen=True)
class PhotoWeights:
    """The weight of each loss."""

    content: float = 0.3
    style: float = 4.0
    ccpl: float = 0.5
    gram: float = 70.0
    palette: float = 80.0
    colour: float = 320.0
    edges: float = 100.0
    gain: float = 12.0
    range: float = 3000.0


@dataclass(frozen=True)
class PhotoSettings(ConditionedSettings):
    RECIPE = "photo"

    weights: PhotoWeights = field(default_factory=PhotoWeights)
    rounds: int = 0
    """How often the colour match is corrected for what clipping does to it."""

    @property
    def layers(self) -> tuple[str, ...]:
        return PHOTO_LAYERS

    @property
    def sampling(self) -> Sampling:
        plain = super().sampling
        return Sampling(plain.content, replace(plain.style, augment=grade))


class PhotoRecipe(ConditionedRecipe):
    """The losses see the photo through the network's colour maps, as users do."""

    settings: PhotoSettings

    def __init__(self, settings: PhotoSettings) -> None:
        super().__init__(settings, partial(PhotoSCTNet, rounds=settings.rounds))

    def analyse_style(self, pixels: Tensor) -> Batch:
        entries = self.style_entries(pixels, self.features(pixels))
        return entries | {"lab": photographic.lab_moments(pixels)}

    def batch(self, samples: Sequence[Sample]) -> Batch:
        return self.batch_with_own_styles(samples, OWN_STYLE)

    def stylize(self, batch: Batch) -> Tensor:
        return guided.apply(self._maps(batch), batch["content"])

    def forward(self, batch: Batch) -> Losses:
        content, maps = batch["content"], self._maps(batch)
        unclamped = guided.apply(maps, content)
        result = unclamped.clamp(0, 1)
        losses = self.shared_losses(result, self.features(result), batch) | {
            "colour": photographic.colour_loss(result, batch["lab"]),
            "edges": photographic.edge_loss(result, content),
            "gain": photographic.gain_loss(maps),
            "range": range_loss(unclamped),
        }
        return weighted(losses, self.settings.weights)

    def _maps(self, batch: Batch) -> Tensor:
        return self.network.survey(batch["content"], self.network.describe(batch["statistics"]))[0]
