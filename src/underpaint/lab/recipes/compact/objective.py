"""The paper's three losses, and those that a small network needs besides."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from underpaint.lab.losses.motion import shift_loss
from underpaint.lab.losses.perceptual import gram_loss, marks_loss
from underpaint.lab.losses.pixels import (
    glow_loss,
    halo_loss,
    lattice_loss,
    light_loss,
    palette_loss,
    range_loss,
    structure_loss,
    swatches,
    tones_loss,
)
from underpaint.lab.muon import ConvMuon
from underpaint.lab.nets.compact import CompactSCTNet
from underpaint.lab.nets.hands import RoundingHand
from underpaint.lab.nets.steered import PALETTE, Steered
from underpaint.lab.nets.vgg import VGG, Features, measures, width
from underpaint.lab.recipes.base import Batch, weighted
from underpaint.lab.recipes.compact.settings import CompactSettings, SmallSettings
from underpaint.lab.recipes.pairs import PairObjective

STROKES = "relu3_1"  # the layer whose cells are about as large as a stroke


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

    def survey(self, batch: Batch, **way: Any) -> tuple[Tensor, Tensor]:
        code = self.network.describe(batch["measures"])
        return self.network.survey(batch["content"], code, **way)

    def shared_losses(self, result: Tensor, batch: Batch) -> dict[str, Tensor]:
        losses = self.compare(result, batch, gram_loss)
        return losses | {
            # The root keeps wild styles from dominating.
            "style": 4 * ((losses["style"] + 1).sqrt() - 1).mean(),
            "gram": losses["gram"].mean(),
            "palette": palette_loss(result, batch["swatches"]),
        }


class CompactObjective(SmallObjective):
    network: CompactSCTNet

    def __init__(self, settings: CompactSettings) -> None:
        parts: dict[str, Any] = {"grain": settings.stills > 0, "rounding": settings.rounding}
        super().__init__(settings, partial(CompactSCTNet, depths=settings.depths, **parts))
        self.settings = settings

    def targets(self, features: Features) -> Batch:
        return super().targets(features) | {"marks": self._marks(features)[:, ::3].clone()}

    def own_losses(self, features: Features, batch: Batch) -> dict[str, Tensor]:
        if not (self.settings.weights.marks or self.settings.clip_weights.marks):
            return {}
        return {"marks": marks_loss(self._marks(features), batch["marks"])}

    def stylize(self, batch: Batch) -> Tensor:
        noise = torch.rand_like(batch["content"][:, :1]) * 2 - 1
        return self.survey(batch, noise=noise)[0]

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        way = {"noise": batch["noise"], "rounding": None if batch["is_still"] else RoundingHand}
        content, (painting, brush) = batch["content"], self.survey(batch, **way)
        # A painting that chased a fixed copy would grow ever sharper, and end in a checkerboard.
        # The early stages, without motion, are too mild for that, and save the gradient.
        with torch.set_grad_enabled(bool(self.settings.motion)):
            again = self.network.paint(batch["shifted"], brush, **way)
        losses = self.shared_losses(painting, batch) | {
            "tones": tones_loss(painting, batch["swatches"]),
            "structure": structure_loss(painting, content),
            "light": light_loss(painting, content),
            "halo": halo_loss(painting, content),
            "glow": glow_loss(painting, content),
            "lattice": lattice_loss(painting),
            "range": range_loss(painting),
            "shift": shift_loss(painting, again, batch["grid"]),
        }
        if reaches := self.network.reaches:
            losses["headroom"] = -(reaches() / reaches.FIRST).log()
        is_calm = bool(self.settings.stills) and not batch["is_still"]
        return weighted(losses, self.settings.clip_weights if is_calm else self.settings.weights)

    def _marks(self, features: Features) -> Tensor:
        """As (N, places, C)."""
        x, unit = features[STROKES], self.units.split(self.widths)[self.layers.index(STROKES)]
        return x.flatten(2).mT * (1 / unit).to(x.dtype)
