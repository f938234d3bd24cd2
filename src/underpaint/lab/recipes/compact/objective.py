"""The paper's three losses, and those that a small network needs besides."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from underpaint.lab.losses.perceptual import gram_loss
from underpaint.lab.losses.pixels import (
    halo_loss,
    palette_loss,
    range_loss,
    structure_loss,
    swatches,
)
from underpaint.lab.muon import ConvMuon
from underpaint.lab.nets.compact import CompactSCTNet
from underpaint.lab.nets.steered import PALETTE, Steered
from underpaint.lab.nets.vgg import VGG, measures, width
from underpaint.lab.recipes.base import Batch
from underpaint.lab.recipes.compact.settings import CompactSettings, SmallSettings
from underpaint.lab.recipes.pairs import PairObjective


class SmallObjective(PairObjective):
    """For a compact SCTNet in either mode."""

    network: Steered

    def __init__(self, settings: SmallSettings, kind: Callable[..., Steered]) -> None:
        count = PALETTE + 2 * sum(map(width, settings.layers))
        network = kind(count, settings.widths, settings.hidden, settings.colour_match)
        super().__init__(settings, network, VGG(settings.vgg))
        self.rates = settings.muon_rate, settings.adam_rate

    def optimisers(self) -> list[torch.optim.Optimizer]:
        net, (rate, adam_rate) = self.network, self.rates
        convs = [m for m in net.modules() if isinstance(m, nn.Conv2d)]
        hidden = {m.weight: None for m in convs if m is not net.entry}
        mlp = {p: None for p in net.mlp.parameters() if p.ndim == 2}
        rest = [p for p in self.parameters() if p.requires_grad and p not in hidden | mlp]
        return [
            ConvMuon(hidden, rate, weight_decay=0.08),
            ConvMuon(mlp, 0.3 * rate, weight_decay=0.08),
            torch.optim.Adam(rest, adam_rate, betas=(0.9, 0.99), fused=True),
        ]

    def analyse_style(self, pixels: Tensor) -> Batch:
        features = self.vgg(pixels, self.layers[-1])
        described = {"measures": measures(pixels, features.values()), "swatches": swatches(pixels)}
        return self.targets(features) | described

    def survey(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return self.network.survey(batch["content"], self.network.describe(batch["measures"]))

    def shared_losses(self, result: Tensor, batch: Batch) -> dict[str, Tensor]:
        losses = self.compare(result, batch, gram_loss)
        return losses | {
            # The root keeps wild styles from dominating.
            "style": 4 * ((losses["style"] + 1).sqrt() - 1).mean(),
            "gram": losses["gram"].mean(),
            "palette": palette_loss(result, batch["swatches"]),
        }


class CompactObjective(SmallObjective):
    def __init__(self, settings: CompactSettings) -> None:
        super().__init__(settings, CompactSCTNet)
        self.weights = settings.weights

    def stylize(self, batch: Batch) -> Tensor:
        return self.survey(batch)[0]

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        content, (painting, brush) = batch["content"], self.survey(batch)
        with torch.no_grad():
            again = self.network.paint(batch["shifted"], brush)
        losses = self.shared_losses(painting, batch) | {
            "structure": structure_loss(painting, content),
            "halo": halo_loss(painting, content),
            "range": range_loss(painting),
            "shift": (painting[..., :-8, :-8] - again.flatten(2)[..., batch["back"]]).abs().mean(),
        }
        return {name: getattr(self.weights, name) * x for name, x in losses.items()}
