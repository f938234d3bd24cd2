"""What the two models share: AdaIN, and the way back from a carrier to the photo's feature."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from underpaint.lab.methods.sctnet.network import Decoder, EncoderDecoder
from underpaint.lab.nets.statistics import moments
from underpaint.lab.nets.vgg import Padding, width


def block(inputs: int, outputs: int, padding: Padding = "zeros") -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode=padding)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


def to_8_bits(pixels: Tensor) -> Tensor:
    """Clamp to [0, 1] and round to 256 levels, with a straight-through gradient."""
    pixels = pixels.float().clamp(0, 1)
    return pixels + ((pixels * 255).round() / 255 - pixels).detach()


class HidingNetwork(EncoderDecoder, ABC):
    """AdaIN, with networks that hide the photo's feature in the painting and read it back.

    Pictures are (N, 3, H, W) in [0, 1], and features (N, C, h, w).
    Statistics are always each channel's mean, then each channel's deviation: (N, 2C).

    `decrypt` alone looks at a whole picture. Given what it found, the rest can work on tiles.
    """

    HIDES_IN_ANY_PAINTING = False

    def __init__(self, layer: str, narrow: int) -> None:
        super().__init__("adain", layer, narrow)
        self.layer, self.channels = layer, width(layer)

    @property
    def restorer(self) -> Decoder:
        """The decoder that turns a recovered feature into the photo."""
        return self.decoder

    @abstractmethod
    def hide(self, feature: Tensor, painting: Tensor, conditioning: Tensor) -> Tensor:
        """The carrier, from the photo's feature and the results of `survey`."""

    @abstractmethod
    def invert(self, carrier: Tensor) -> Tensor:
        """An estimate of the photo's feature, but perhaps for its statistics."""

    def decrypt(self, carrier: Tensor, estimate: Tensor, mask: Tensor | None = None) -> Tensor:
        """The estimate's statistics, then the photo's: (N, 4C)."""
        return torch.cat(moments(estimate, self._weight(mask)), 1).repeat(1, 2)

    def recover(self, estimate: Tensor, found: Tensor) -> Tensor:
        """The photo's feature: the estimate, with the statistics that `decrypt` found."""
        return self.transform([estimate.float()], found)

    def read(self, carrier: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The results of `invert`, `decrypt` and `recover` on a whole carrier."""
        found = self.decrypt(carrier, estimate := self.invert(carrier))
        return estimate, found, self.recover(estimate, found)

    def repaint(self, feature: Tensor, found: Tensor, code: Tensor) -> tuple[Tensor, Tensor]:
        """A recovered feature painted in another style, and its conditioning."""
        conditioning = torch.cat([found.chunk(2, 1)[1], code], 1)
        return self.paint({self.layer: feature}, conditioning), conditioning
