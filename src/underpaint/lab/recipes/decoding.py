"""What the recipes share whose network decodes VGG's features, as both papers' do."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from underpaint.errors import UnderpaintError
from underpaint.lab.muon import ConvMuon
from underpaint.lab.nets.transfer import Transfer
from underpaint.lab.nets.vgg import VGG
from underpaint.lab.recipes.base import Batch, Call
from underpaint.lab.recipes.graphs import content_calls, style_calls
from underpaint.lab.recipes.pairs import PairObjective, PairRecipe, PairSettings, fingerprint

DECODER = "objective.network.decoder."
MUON_ROWS = 256  # its cost grows with the square of these


@dataclass(frozen=True)
class DecodingSettings(PairSettings):
    adam_rate: float = 1e-4
    slowing: float = 5e-5
    """Learning rates are divided by 1 + slowing x step."""
    muon_rate: float = 0.0
    """Above 0, hidden convolutions learn by Muon, which gets further in a short run."""
    narrow: int = 1
    """Divides the widths of the networks that are trained."""
    shallow: bool = False
    """Fuse at relu3_1 in the art mode too. Unlike relu4_1's, its decoder learns in minutes."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.crop, self.style_crop) < 48 or not 1 <= self.narrow <= 64:
            raise UnderpaintError("crop and style-crop must be at least 48, and narrow 1 to 64")

    @property
    def layer(self) -> str:
        """Where the style is fused."""
        return "relu3_1" if self.shallow else self.layers[-1]

    def rate(self, step: int) -> float:
        return super().rate(step) / (1 + self.slowing * step)


class DecodingObjective(PairObjective):
    network: Transfer

    def __init__(self, settings: DecodingSettings, network: Transfer) -> None:
        layers = sorted({*settings.layers, *network.layers})
        super().__init__(settings, network, VGG(settings.vgg, layers, "reflect"))
        self.settings = settings

    def optimisers(self) -> list[torch.optim.Optimizer]:
        return self._optimisers(self.parameters())

    def _optimisers(self, parameters: Iterable[Tensor]) -> list[torch.optim.Optimizer]:
        rate, learning = self.settings.muon_rate, {p: None for p in parameters if p.requires_grad}
        convs = [m for m in self.network.modules() if isinstance(m, nn.Conv2d)] if rate else []
        hidden = {m.weight: None for m in convs if 3 < m.out_channels <= MUON_ROWS}
        hidden = {weight: None for weight in hidden if weight in learning}
        rest = [p for p in learning if p not in hidden]
        adam = torch.optim.Adam(rest, self.settings.adam_rate, fused=True)
        return [adam, ConvMuon(hidden, rate, weight_decay=0.05)] if hidden else [adam]

    def analyse_content(self, pixels: Tensor) -> Batch:
        features, kept = self.vgg(pixels), {*self.compared, *self.network.layers}
        return {"content": pixels} | {f"content_{name}": features[name] for name in kept}


class DecodingRecipe(PairRecipe):
    objective: DecodingObjective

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

    def encode(self, pixels: Tensor) -> dict[str, Tensor]:
        """The features that the network reads."""
        return self.objective.vgg(pixels, self.objective.network.layers[-1])

    def calls(self) -> dict[str, Call]:
        network, encode = self.objective.network, self.encode
        calls, code = style_calls(lambda x, mask: network.describe(encode(x), mask), torch.clone)
        return calls | content_calls(
            lambda x, code, mask: network.survey(encode(x), code, mask),
            lambda x, brush: network.paint(encode(x), brush),
            code,
        )

    def facts(self) -> dict[str, Any]:
        network, pixels = self.objective.network, torch.zeros(1, 3, 48, 48)
        weights = fingerprint(*self.objective.vgg.parameters(), *network.method.parameters())
        return {
            "meter": f"{type(network.method).__name__.lower()}-{weights}",
            "measures": network.describe(self.encode(pixels), pixels[:, :1]).shape[1],
            "stride": network.stride,
            "margin": 10 * network.stride,
            "mixable": network.method.MIXABLE,
        }
