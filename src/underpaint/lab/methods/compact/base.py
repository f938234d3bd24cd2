"""The training that the compact networks share, for art and for photographs."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from underpaint.lab.data import Batch, Data
from underpaint.lab.losses.perceptual import gram_loss
from underpaint.lab.losses.pixels import sliced_wasserstein, swatches
from underpaint.lab.losses.vgg import PerceptualLoss
from underpaint.lab.methods.compact.settings import ConditionedSettings
from underpaint.lab.methods.compact.style_encoder import (
    StyleConditioned,
    count_statistics,
    style_statistics,
)
from underpaint.lab.muon import ConvMuon
from underpaint.lab.nets.vgg import VGG, Features
from underpaint.lab.recipe import Losses, Recipe, trainable

CALIBRATION_CROPS = 192


class ConditionedRecipe(Recipe):
    """VGG serves only to encode the style and to take losses; the network reads the pixels."""

    settings: ConditionedSettings
    network: StyleConditioned

    def __init__(
        self, settings: ConditionedSettings, kind: Callable[..., StyleConditioned]
    ) -> None:
        super().__init__()
        self.settings, count = settings, count_statistics(settings.layers)
        self.network = kind(count, settings.widths, settings.hidden, settings.colour_match)
        self.vgg, self.perceptual = VGG(settings.vgg).channels_last(), PerceptualLoss(settings)

    @property
    def parts(self) -> dict[str, nn.Module]:
        return {"network": self.network, "vgg": self.vgg}

    def prepare(self, data: Data) -> None:
        if self.settings.pretrained:
            self.vgg.load_imagenet()
        crops = range(min(self.settings.style_pool, CALIBRATION_CROPS))
        self.perceptual.calibrate(self.vgg.mean_activations(map(data.content, crops)))
        statistics = [self.analyse_style(data.style(i))["statistics"] for i in crops]
        self.network.calibrate(torch.cat(statistics))

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Muon for hidden convolutions and the style MLP, and Adam for the rest."""
        network, rate = self.network, self.settings.muon_rate
        convs = [m for m in network.modules() if isinstance(m, nn.Conv2d)]
        hidden = {m.weight: None for m in convs if m is not network.entry}
        mlp = {p: None for p in network.mlp.parameters() if p.ndim == 2}
        rest = [p for p in trainable(self) if p not in hidden | mlp]
        return [
            ConvMuon(hidden, rate, weight_decay=0.08),
            ConvMuon(mlp, 0.3 * rate, weight_decay=0.08),
            torch.optim.Adam(rest, self.settings.adam_rate, betas=(0.9, 0.99), fused=True),
        ]

    def features(self, pixels: Tensor) -> Features:
        """VGG's features at the layers of the losses."""
        return self.vgg(pixels, self.settings.layers[-1])

    def analyse_content(self, pixels: Tensor) -> Batch:
        return {"content": pixels} | self.perceptual.content_targets(self.features(pixels))

    def style_entries(self, pixels: Tensor, features: Features) -> Batch:
        """A style's statistics, and its targets for `shared_losses`."""
        statistics = style_statistics(pixels, features.values())
        own = {"statistics": statistics, "swatches": swatches(pixels)}
        return self.perceptual.style_targets(features) | own

    def shared_losses(self, result: Tensor, features: Features, batch: Batch) -> Losses:
        """The unweighted `content`, `style`, `gram`, `ccpl` and `palette` of a result."""
        losses = self.perceptual(features, batch, gram_loss)
        return losses | {
            # The root keeps wild styles from dominating.
            "style": 4 * ((losses["style"] + 1).sqrt() - 1).mean(),
            "palette": sliced_wasserstein(result, batch["swatches"]),
        }
