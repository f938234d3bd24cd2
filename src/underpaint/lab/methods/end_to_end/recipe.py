"""The end-to-end model's training. Losses have the names of the paper's Figure 3."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.lab.data import Batch, Data
from underpaint.lab.losses.perceptual import content_loss, style_loss
from underpaint.lab.losses.pixels import range_loss, sliced_wasserstein, swatches
from underpaint.lab.methods.end_to_end.network import CompactEndToEnd, EndToEnd, PublishedEndToEnd
from underpaint.lab.methods.hiding.network import to_8_bits
from underpaint.lab.methods.hiding.recipe import (
    HidingRecipe,
    HidingSettings,
    HidingWeights,
)
from underpaint.lab.methods.sctnet.decoding import decoder_optimisers
from underpaint.lab.nets.statistics import moments
from underpaint.lab.nets.vgg import VGG
from underpaint.lab.recipe import Losses, trainable, weighted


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

    @property
    def needs_start(self) -> bool:
        return self.pretrained and not self.plain


class EndToEndRecipe(HidingRecipe):
    settings: EndToEndSettings
    network: EndToEnd

    def __init__(self, settings: EndToEndSettings) -> None:
        kind = CompactEndToEnd if settings.local else PublishedEndToEnd
        network = kind(settings.layer, settings.narrow, settings.vgg, settings.inverter)
        network.plain.requires_grad_(settings.plain)
        super().__init__(settings, network)

    def calibrate(self, data: Data) -> None:
        super().calibrate(data)
        network = self.network
        network.plain.load_state_dict(network.decoder.state_dict())
        if isinstance(network, CompactEndToEnd):
            photos = map(data.content, range(max(self.settings.content_pool, 2)))
            statistics = torch.cat([torch.cat(moments(self.encode(x)), 1) for x in photos])
            network.secret.calibrate(statistics, network.writer.cells)
        if isinstance(network.inverter, VGG):
            network.inverter.load_state_dict(self.parts["vgg"].state_dict())

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """As published, an inverter that starts as VGG learns by SGD, at a constant rate."""
        inverter = self.network.inverter
        slow = dict.fromkeys(trainable(inverter))
        if not slow or not isinstance(inverter, VGG):
            return super().optimisers()
        group = {"params": list(slow), "constant": True}
        sgd = torch.optim.SGD([group], self.settings.adam_rate, momentum=0.9, weight_decay=1e-4)
        rest = [p for p in trainable(self) if p not in slow]
        return [*decoder_optimisers(self.network, rest, self.settings), sgd]

    def analyse_style(self, pixels: Tensor) -> Batch:
        features = self.vgg(pixels)
        targets = {name: torch.stack(moments(x), 1) for name, x in features.items()}
        return targets | {"code": self.network.describe(features), "swatches": swatches(pixels)}

    def forward(self, batch: Batch) -> Losses:
        network, photo, true = self.network, batch["content"], batch["feature"]
        conditioning = network.transform.survey([true], batch["code"], None)
        # The published encrypter paints as it hides.
        painting = (
            network.paint({network.layer: true}, conditioning) if self.settings.local else photo
        )
        carrier = network.hide(true, cover := to_8_bits(painting), conditioning)
        received = self.settings.channel(carrier)
        ours, (estimate, found, feature) = self.vgg(received), network.read(received)
        styles = [style_loss(torch.stack(moments(x), 1), batch[name]) for name, x in ours.items()]
        losses = {
            "content": content_loss(ours[network.layer], network.transform([true], conditioning)),
            "style": torch.stack(styles).sum(0),
            "decrypt": 2
            * (found.chunk(2, 1)[1] - conditioning.chunk(2, 1)[0]).square(),  # two terms
            "inv": content_loss(estimate, network.inverter_target(true, conditioning)),
            "destyle": content_loss(feature, true),
            "plain": (network.plain(true) - photo).square(),
            "range": range_loss(painting) + range_loss(carrier),
            "palette": sliced_wasserstein(carrier, batch["swatches"]),
        }
        losses |= self.pixel_losses(batch, cover, carrier, feature, found)
        return weighted(losses, self.settings.weights)
