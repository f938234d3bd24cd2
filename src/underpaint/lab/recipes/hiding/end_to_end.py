"""The end-to-end model's training. Losses have the names of the paper's Figure 3."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.lab.losses.perceptual import content_loss, style_loss
from underpaint.lab.losses.pixels import palette_loss, range_loss, swatches
from underpaint.lab.nets.hiding.base import stored
from underpaint.lab.nets.hiding.end_to_end import CompactEndToEnd, EndToEnd, PublishedEndToEnd
from underpaint.lab.nets.statistics import moments
from underpaint.lab.nets.vgg import VGG
from underpaint.lab.recipes.base import Batch, weighted
from underpaint.lab.recipes.hiding.base import (
    HidingObjective,
    HidingRecipe,
    HidingSettings,
    HidingWeights,
)


@dataclass(frozen=True)
class EndToEndWeights(HidingWeights):
    """The weight of each loss."""

    content: float = 2.0
    style: float = 10.0
    decrypt: float = 30.0
    inv: float = 5.0
    destyle: float = 5.0
    plain: float = 1.0
    range: float = 0.0
    """What the carrier would lose to clamping. Not in the paper."""
    palette: float = 0.0
    """The distance to the style's colours, which this VGG hardly sees. Not in the paper."""


@dataclass(frozen=True)
class EndToEndSettings(HidingSettings):
    RECIPE = "end-to-end"

    weights: EndToEndWeights = field(default_factory=EndToEndWeights)
    inverter: bool = True
    """Without it, plain VGG reads the carrier."""
    plain: bool = True
    """Without a plain decoder, the AdaIN decoder of --start-from restores, and does not learn."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.local and not 128 < self.crop <= 256:
            raise UnderpaintError("the published decrypter needs a crop of 144 to 256")


class EndToEndObjective(HidingObjective):
    network: EndToEnd

    def __init__(self, settings: EndToEndSettings) -> None:
        kind = CompactEndToEnd if settings.local else PublishedEndToEnd
        network = kind(settings.layer, settings.narrow, settings.vgg, settings.inverter)
        network.plain.requires_grad_(settings.plain)
        super().__init__(settings, network)

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """As published, an inverter that starts as VGG learns by SGD, at a constant rate."""
        inverter = self.network.inverter
        slow = {p: None for p in inverter.parameters() if p.requires_grad}
        if not slow or not isinstance(inverter, VGG):
            return super().optimisers()
        group = {"params": list(slow), "constant": True}
        sgd = torch.optim.SGD([group], self.settings.adam_rate, momentum=0.9, weight_decay=1e-4)
        return [*self._optimisers(p for p in self.parameters() if p not in slow), sgd]

    def analyse_style(self, pixels: Tensor) -> Batch:
        features = self.vgg(pixels)
        targets = {name: torch.stack(moments(x), 1) for name, x in features.items()}
        return targets | {"code": self.network.describe(features), "swatches": swatches(pixels)}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        network, photo, true = self.network, batch["content"], batch["feature"]
        brush = network.method.survey([true], batch["code"], None)
        # The published encrypter paints as it hides.
        painting = network.paint({network.layer: true}, brush) if self.settings.local else photo
        carrier = network.hide(true, cover := stored(painting), brush)
        received = self.settings.channel(carrier)
        ours, (estimate, found, feature) = self.vgg(received), self.read(received)
        styles = [style_loss(torch.stack(moments(x), 1), batch[name]) for name, x in ours.items()]
        losses = {
            "content": content_loss(ours[network.layer], network.method([true], brush)),
            "style": torch.stack(styles).sum(0),
            "decrypt": 2 * (found.chunk(2, 1)[1] - brush.chunk(2, 1)[0]).square(),  # two terms
            "inv": content_loss(estimate, network.sought(true, brush)),
            "destyle": content_loss(feature, true),
            "plain": (network.plain(true) - photo).square(),
            "range": range_loss(painting) + range_loss(carrier),
            "palette": palette_loss(carrier, batch["swatches"]),
        }
        losses |= self.ends(batch, cover, carrier, feature, found)
        return weighted(losses, self.settings.weights)


class EndToEndRecipe(HidingRecipe):
    objective: EndToEndObjective
    settings: EndToEndSettings

    def __init__(self, settings: EndToEndSettings) -> None:
        super().__init__(settings, EndToEndObjective(settings))

    @property
    def needs_start(self) -> bool:
        return self.settings.pretrained and not self.settings.plain

    def _begin_hiding(self) -> None:
        super()._begin_hiding()
        network = self.objective.network
        network.plain.load_state_dict(network.decoder.state_dict())
        if isinstance(network, CompactEndToEnd):
            photos = map(self._photo, range(max(self.settings.content_pool, 2)))
            features = (self.encode(photo)[network.layer] for photo in photos)
            statistics = torch.cat([torch.cat(moments(x), 1) for x in features])
            network.secret.calibrate(statistics, network.writer.cells)
        if isinstance(network.inverter, VGG):
            network.inverter.load_state_dict(self.parts["vgg"].state_dict())
