"""The CCPL paper's losses on VGG's features (Eq. 3, 5 and 6), and one on Gram matrices."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from underpaint.lab.data import Batch
from underpaint.lab.losses.ccpl import CCPL
from underpaint.lab.losses.perceptual import content_loss, style_loss
from underpaint.lab.nets.statistics import deviation, gram, mean_and_covariance
from underpaint.lab.nets.vgg import Features, width
from underpaint.lab.settings import PerceptualSettings


class PerceptualLoss(nn.Module):
    """Compares a result's features with the targets that a batch holds.

    The paper's weights assume that each channel has a mean activation of 1. Features are divided
    by `units` to that end.
    """

    def __init__(self, settings: PerceptualSettings) -> None:
        super().__init__()
        self.layers, self.widths = settings.layers, [width(layer) for layer in settings.layers]
        self.content_layers = self.layers[-max(settings.ccpl_layers, 1) :]
        widths, used = [width(layer) for layer in self.content_layers], range(settings.ccpl_layers)
        self.ccpl = CCPL(widths, settings.anchors, settings.temperature, used)
        self.units = nn.Buffer(torch.ones(sum(self.widths)))

    def calibrate(self, mean_activations: Features) -> None:
        self.units.copy_(torch.cat([mean_activations[layer] for layer in self.layers]))

    def unit(self, layer: str) -> Tensor:
        """Each channel's mean activation, (C,)."""
        return self.units.split(self.widths)[self.layers.index(layer)]

    def content_targets(self, features: Features) -> Batch:
        """A photo's features at the layers of CCPL and the content loss."""
        return {f"content_{layer}": features[layer] for layer in self.content_layers}

    def style_targets(self, features: Features) -> Batch:
        """A style's moments (N, 2, C) and Gram matrix (N, C, C) at each layer, in float32."""
        targets: Batch = {}
        for layer in self.layers:
            targets[f"moments_{layer}"], targets[f"gram_{layer}"] = _statistics(features[layer])
        return targets

    def forward(
        self, features: Features, batch: Batch, gram_loss: Callable[[Tensor, Tensor], Tensor]
    ) -> dict[str, Tensor]:
        """Unweighted losses: scalars `content` and `ccpl`, and `style` and `gram` as (N,)."""
        styles, grams = [], []
        for layer in self.layers:
            (moments, matrix), unit = _statistics(features[layer]), self.unit(layer)
            styles.append(style_loss(moments / unit, batch[f"moments_{layer}"] / unit))
            grams.append(gram_loss(matrix, batch[f"gram_{layer}"]))
        generated = [features[layer] for layer in self.content_layers]
        content = [batch[f"content_{layer}"] for layer in self.content_layers]
        unit = self.unit(self.layers[-1])[:, None, None]
        return {
            "content": content_loss(generated[-1] / unit, content[-1] / unit).mean(),
            "style": torch.stack(styles).sum(0),
            "gram": torch.stack(grams).mean(0),
            "ccpl": self.ccpl(generated, content),
        }


def _statistics(features: Tensor) -> tuple[Tensor, Tensor]:
    mean, covariance = mean_and_covariance(features)
    return torch.stack([mean, deviation(covariance)], 1), gram(mean, covariance)
