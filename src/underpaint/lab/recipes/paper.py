"""The CCPL paper's training (section 3.3), for SCTNet and the methods that it is compared with."""

from dataclasses import dataclass, field
from typing import Any, Literal

import torch
from torch import Tensor, nn

from underpaint.errors import UnderpaintError
from underpaint.lab.losses.perceptual import normalised_loss
from underpaint.lab.muon import ConvMuon
from underpaint.lab.nets.methods import METHODS
from underpaint.lab.nets.transfer import Transfer
from underpaint.lab.nets.vgg import PHOTO_LAYERS, STYLE_LAYERS, VGG
from underpaint.lab.recipes.base import Batch, Call
from underpaint.lab.recipes.graphs import content_calls, style_calls
from underpaint.lab.recipes.pairs import PairObjective, PairRecipe, PairSettings, fingerprint

DECODER = "objective.network.decoder."
MUON_ROWS = 256  # its cost grows with the square of these


@dataclass(frozen=True)
class PaperWeights:
    """The weight of each loss."""

    content: float = 1.0
    style: float = 10.0
    ccpl: float = 5.0
    normalised: float = 0.0
    """The style-aware normalised loss, L_nor, as a mean over layers."""
    identity: float = 0.0
    """The mean pixel error of a photo in its own style. It teaches a new decoder quickly."""


@dataclass(frozen=True)
class PaperSettings(PairSettings):
    RECIPE = "paper"

    method: str = "sct"
    """sct, adain, sanet or linear."""
    mode: Literal["art", "photo"] = "art"
    """photo stops at relu3_1."""
    weights: PaperWeights = field(default_factory=PaperWeights)
    adam_rate: float = 1e-4
    slowing: float = 5e-5
    """Learning rates are divided by 1 + slowing x step."""
    muon_rate: float = 0.0
    """Above 0, hidden convolutions learn by Muon, which gets further in a short run."""
    narrow: int = 1
    """Divides the decoder's widths."""
    shallow: bool = False
    """Fuse at relu3_1 in the art mode too. Unlike relu4_1's, its decoder learns in minutes."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method not in METHODS:
            raise UnderpaintError(f"{self.method}: not a method; choose from {', '.join(METHODS)}")
        if min(self.crop, self.style_crop) < 48 or self.narrow < 1:
            raise UnderpaintError("crop and style-crop must be at least 48, and narrow at least 1")

    @property
    def layers(self) -> tuple[str, ...]:
        return PHOTO_LAYERS if self.mode == "photo" else STYLE_LAYERS

    def rate(self, step: int) -> float:
        return super().rate(step) / (1 + self.slowing * step)


class PaperObjective(PairObjective):
    network: Transfer

    def __init__(self, settings: PaperSettings) -> None:
        layer = "relu3_1" if settings.shallow else settings.layers[-1]
        network = Transfer(settings.method, layer, settings.narrow)
        layers = sorted({*settings.layers, *network.layers})
        super().__init__(settings, network, VGG(settings.vgg, layers, "reflect"))
        self.settings = settings

    def optimisers(self) -> list[torch.optim.Optimizer]:
        rate, convs = self.settings.muon_rate, self.network.modules()
        weights = [m.weight for m in convs if isinstance(m, nn.Conv2d)] if rate else []
        hidden = {weight: None for weight in weights if 3 < len(weight) <= MUON_ROWS}
        rest = [p for p in self.parameters() if p.requires_grad and p not in hidden]
        adam = torch.optim.Adam(rest, self.settings.adam_rate, fused=True)
        return [adam, ConvMuon(hidden, rate, weight_decay=0.05)] if hidden else [adam]

    def analyse_content(self, pixels: Tensor) -> Batch:
        features, kept = self.vgg(pixels), {*self.compared, *self.network.layers}
        return {"content": pixels} | {f"content_{name}": features[name] for name in kept}

    def analyse_style(self, pixels: Tensor) -> Batch:
        features = self.vgg(pixels)
        return self.targets(features) | {f"style_{n}": features[n] for n in self.network.layers}

    def stylize(self, batch: Batch) -> Tensor:
        content, style = (
            {name: batch[f"{kind}_{name}"] for name in self.network.layers}
            for kind in ("content", "style")
        )
        return self.network.survey(content, self.network.describe(style))[0]

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        losses = self.compare(self.stylize(batch), batch, normalised_loss)
        losses["normalised"] = losses.pop("gram")
        weights = self.settings.weights
        if weights.identity:
            own = {f"style_{name}": batch[f"content_{name}"] for name in self.network.layers}
            losses["identity"] = (self.stylize(batch | own) - batch["content"]).abs()
        return {name: getattr(weights, name) * x.mean() for name, x in losses.items()}


class PaperRecipe(PairRecipe):
    settings: PaperSettings
    objective: PaperObjective

    def __init__(self, settings: PaperSettings) -> None:
        super().__init__(settings, PaperObjective(settings))

    def prepare(self) -> None:
        """As in the authors' VGG, each channel that is read gets a mean activation of 1."""
        if self.settings.pretrained:
            self.objective.vgg.load_imagenet()
        self.objective.vgg.normalise(self._activations(128 if self.settings.pretrained else 2))

    def inherit(self, weights: dict[str, Tensor]) -> None:
        """From a run of another method, or with other CCPL layers: all that has the same shape."""
        self.prepare()
        own = self.state_dict()
        fitting = {k: x for k, x in weights.items() if k in own and x.shape == own[k].shape}
        if not any(key.startswith(DECODER) and x.ndim == 4 for key, x in fitting.items()):
            raise RuntimeError("no layer of the decoder fits")
        if any(("vgg" in key and key not in fitting) for key in own):
            fitting = {key: x for key, x in fitting.items() if "vgg" not in key}
        self.load_state_dict(fitting, strict=False)

    def calls(self) -> dict[str, Call]:
        network, vgg = self.objective.network, self.objective.vgg
        calls, code = style_calls(lambda x, mask: network.describe(vgg(x), mask), torch.clone)
        return calls | content_calls(
            lambda x, code, mask: network.survey(vgg(x), code, mask),
            lambda x, brush: network.paint(vgg(x), brush),
            code,
        )

    def facts(self) -> dict[str, Any]:
        network, vgg = self.objective.network, self.objective.vgg
        pixels = torch.zeros(1, 3, 48, 48)
        weights = fingerprint(*vgg.parameters(), *network.method.parameters())
        return {
            "meter": f"{self.settings.method}-{weights}",
            "measures": network.describe(vgg(pixels), pixels[:, :1]).shape[1],
            "stride": network.stride,
            "margin": 10 * network.stride,
            "mode": self.settings.mode,
            "mixable": network.method.MIXABLE,
        }
