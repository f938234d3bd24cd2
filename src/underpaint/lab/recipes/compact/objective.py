"""The paper's three losses, and those that a small network needs besides."""

import torch
from torch import Tensor, nn

from underpaint.lab.losses.ccpl import CCPL
from underpaint.lab.losses.perceptual import content_loss, gram_loss, style_loss
from underpaint.lab.losses.pixels import halo_loss, palette_loss, range_loss, structure_loss
from underpaint.lab.muon import ConvMuon
from underpaint.lab.nets.compact import PALETTE, CompactSCTNet
from underpaint.lab.nets.statistics import deviation, gram, mean_and_covariance
from underpaint.lab.nets.vgg import STYLE_LAYERS, VGG, Features, width
from underpaint.lab.recipes.base import Batch, Objective
from underpaint.lab.recipes.compact.settings import CompactSettings

WIDTHS = [width(layer) for layer in STYLE_LAYERS]
CCPL_LAYERS = STYLE_LAYERS[1:]


class CompactObjective(Objective):
    def __init__(self, settings: CompactSettings) -> None:
        super().__init__()
        self.settings = settings
        self.network = CompactSCTNet(
            PALETTE + 2 * sum(WIDTHS), settings.widths, settings.hidden, settings.colour_match
        )
        self.vgg = VGG(settings.vgg)
        self.vgg.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.ccpl = CCPL(WIDTHS[1:])
        # Each channel's mean activation: the paper's weights assume that it is 1.
        self.units = nn.Buffer(torch.ones(sum(WIDTHS)))

    def optimisers(self) -> list[torch.optim.Optimizer]:
        net, rate = self.network, self.settings.muon_rate
        convs = [m for m in net.modules() if isinstance(m, nn.Conv2d)]
        hidden = {m.weight: None for m in convs if m is not net.entry}
        mlp = {p: None for p in net.mlp.parameters() if p.ndim == 2}
        rest = [p for p in self.parameters() if p.requires_grad and p not in hidden | mlp]
        return [
            ConvMuon(hidden, rate, weight_decay=0.08),
            ConvMuon(mlp, 0.3 * rate, weight_decay=0.08),
            torch.optim.Adam(rest, self.settings.adam_rate, betas=(0.9, 0.99), fused=True),
        ]

    def stylize(self, content: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """The paintings and their brushes, from photos and styles' measures."""
        return self.network.survey(content, self.network.describe(style))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        content = batch["content"]
        painting, brush = self.stylize(content, batch["measures"])
        with torch.no_grad():
            again = self.network.paint(batch["shifted"], brush)
        losses = self._feature_losses(self.vgg(painting), batch) | {
            "palette": palette_loss(painting, batch["swatches"]),
            "structure": structure_loss(painting, content),
            "halo": halo_loss(painting, content),
            "range": range_loss(painting),
            "shift": (painting[..., :-8, :-8] - again.flatten(2)[..., batch["back"]]).abs().mean(),
        }
        return {name: getattr(self.settings.weights, name) * x for name, x in losses.items()}

    def _feature_losses(self, ours: Features, batch: Batch) -> dict[str, Tensor]:
        units = self.units.split(WIDTHS)
        targets = batch["measures"][:, PALETTE:].split([2 * c for c in WIDTHS], 1)
        styles, grams = [], []
        for (name, x), target, unit in zip(ours.items(), targets, units, strict=True):
            mean, covariance = mean_and_covariance(x)
            moments = torch.stack([mean, deviation(covariance)], 1)
            styles.append(style_loss(moments / unit, target.view_as(moments) / unit))
            grams.append(gram_loss(gram(mean, covariance), batch[name]))
        generated = [ours[name] for name in CCPL_LAYERS]
        content = [batch[f"content_{name}"] for name in CCPL_LAYERS]
        unit = units[-1][:, None, None]
        return {
            "content": content_loss(generated[-1] / unit, content[-1] / unit).mean(),
            # The root keeps wild styles from dominating.
            "style": 4 * ((torch.stack(styles).sum(0) + 1).sqrt() - 1).mean(),
            "gram": torch.stack(grams).mean(),
            "ccpl": self.ccpl(generated, content),
        }
