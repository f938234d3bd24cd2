"""Settings, calibration and optimisers of a network that decodes VGG's features.

The steganography paper's models are built on AdaIN, so they use these too.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from underpaint.errors import UnderpaintError
from underpaint.lab.data import Data
from underpaint.lab.methods.sctnet.network import EncoderDecoder
from underpaint.lab.muon import ConvMuon
from underpaint.lab.nets.vgg import VGG
from underpaint.lab.settings import PerceptualSettings

MUON_ROWS = 256  # its cost grows with the square of these


@dataclass(frozen=True)
class DecodingSettings(PerceptualSettings):
    adam_rate: float = 1e-4
    slowing: float = 5e-5
    """Learning rates are divided by 1 + slowing x step."""
    muon_rate: float = 0.0
    """Above 0, hidden convolutions learn by Muon, which gets further in a short run."""
    narrow: int = 1
    """Divides the widths of the networks that are trained."""
    shallow: bool = False
    """Transform at relu3_1 in the art mode too. Unlike relu4_1's, its decoder learns in minutes."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.crop, self.style_crop) < 48 or not 1 <= self.narrow <= 64:
            raise UnderpaintError("crop and style-crop must be at least 48, and narrow 1 to 64")

    @property
    def layer(self) -> str:
        """VGG's layer whose features are transformed and decoded."""
        return "relu3_1" if self.shallow else self.layers[-1]

    def rate(self, step: int) -> float:
        return super().rate(step) / (1 + self.slowing * step)


def encoder_for(network: EncoderDecoder, settings: DecodingSettings) -> VGG:
    """A VGG that gives the layers of both the network and the losses."""
    layers = sorted({*settings.layers, *network.layers})
    return VGG(settings.vgg, layers, "reflect").channels_last()


def prepare_encoder(vgg: VGG, settings: DecodingSettings, data: Data) -> None:
    """As in the authors' VGG, each channel that is read gets a mean activation of 1."""
    if settings.pretrained:
        vgg.load_imagenet()
    vgg.normalise(vgg.mean_activations(map(data.content, range(128 if settings.pretrained else 2))))


def decoder_optimisers(
    network: nn.Module, parameters: Iterable[Tensor], settings: DecodingSettings
) -> list[torch.optim.Optimizer]:
    """Adam for the parameters; with a `muon_rate`, Muon for those of the hidden convolutions."""
    rate, learning = settings.muon_rate, dict.fromkeys(parameters)
    convs = [m for m in network.modules() if isinstance(m, nn.Conv2d)] if rate else []
    hidden = {
        m.weight: None for m in convs if 3 < m.out_channels <= MUON_ROWS and m.weight in learning
    }
    adam = torch.optim.Adam(
        [p for p in learning if p not in hidden], settings.adam_rate, fused=True
    )
    return [adam, ConvMuon(hidden, rate, weight_decay=0.05)] if hidden else [adam]
