"""What the two models share: AdaIN, and the way back from a carrier to the photo's feature."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from underpaint.lab.nets.statistics import moments
from underpaint.lab.nets.transfer import Decoder, Transfer
from underpaint.lab.nets.vgg import Padding, width


def block(inputs: int, outputs: int, padding: Padding = "zeros") -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode=padding)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


def stored(pixels: Tensor) -> Tensor:
    """As an 8-bit file holds them. Gradients pass through the rounding."""
    pixels = pixels.float().clamp(0, 1)
    return pixels + ((pixels * 255).round() / 255 - pixels).detach()


class Reversing(Transfer, ABC):
    """Statistics are always each channel's mean, then each channel's deviation: (N, 2C).

    `decrypt` alone looks at a whole picture. Given what it found, the rest can work on tiles.
    """

    def __init__(self, layer: str, narrow: int) -> None:
        super().__init__("adain", layer, narrow)
        self.layer, self.channels = layer, width(layer)

    @property
    def restorer(self) -> Decoder:
        return self.decoder

    @abstractmethod
    def hide(self, feature: Tensor, painting: Tensor, brush: Tensor) -> Tensor:
        """The carrier, from the photo's feature and what `survey` made of it."""

    @abstractmethod
    def invert(self, carrier: Tensor) -> Tensor:
        """An estimate of the photo's feature, but perhaps for its statistics."""

    def decrypt(self, carrier: Tensor, estimate: Tensor, mask: Tensor | None = None) -> Tensor:
        """The estimate's statistics, then the photo's."""
        return torch.cat(moments(estimate, self._weight(mask)), 1).repeat(1, 2)

    def recover(self, estimate: Tensor, found: Tensor) -> Tensor:
        """The photo's feature."""
        return self.method([estimate.float()], found)

    def repaint(self, feature: Tensor, found: Tensor, code: Tensor) -> tuple[Tensor, Tensor]:
        """As `survey` does, from a recovered feature."""
        brush = torch.cat([found.chunk(2, 1)[1], code], 1)
        return self.paint({self.layer: feature}, brush), brush
