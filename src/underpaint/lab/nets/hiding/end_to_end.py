"""The end-to-end model: one network paints and hides the statistics that AdaIN takes away."""

from abc import abstractmethod
from itertools import pairwise

import torch
from torch import Tensor, nn

from underpaint.lab.nets.hiding.base import Reversing, block
from underpaint.lab.nets.hiding.cells import Reader, Writer, conv
from underpaint.lab.nets.hiding.secret import Secret
from underpaint.lab.nets.methods.base import standardise
from underpaint.lab.nets.statistics import moments, weigh
from underpaint.lab.nets.transfer import Decoder
from underpaint.lab.nets.vgg import VGG, Depth, Features

LEAST = 1e-5**0.5  # the least deviation that a true feature is given
# The widths of the published decrypter's convolutions; a pooling follows each group.
DECRYPTER = ((64,), (64,), (128,), (128,), (256,), (256, 256, 256), (512, 512))


class EndToEnd(Reversing):
    """`decoder` is the encrypter's last part."""

    inverter: nn.Module

    def __init__(self, layer: str, narrow: int, vgg: Depth) -> None:
        super().__init__(layer, narrow)
        self.plain, self.inverter = Decoder(layer, narrow), VGG(vgg, [layer], "reflect")

    @property
    def restorer(self) -> Decoder:
        return self.plain

    @abstractmethod
    def statistics(self, carrier: Tensor, mask: Tensor | None) -> Tensor:
        """The decrypter's reading of the photo's."""

    def sought(self, feature: Tensor, brush: Tensor) -> Tensor:
        """What the inverter should estimate: AdaIN's output."""
        return self.method([feature], brush)

    def invert(self, carrier: Tensor) -> Tensor:
        estimate = self.inverter(carrier)
        return estimate[self.layer] if isinstance(self.inverter, VGG) else estimate

    def decrypt(self, carrier: Tensor, estimate: Tensor, mask: Tensor | None = None) -> Tensor:
        mean, deviation = self.statistics(carrier, mask).float().chunk(2, 1)
        return torch.cat([*moments(estimate, self._weight(mask)), mean, deviation + LEAST], 1)


class PublishedEndToEnd(EndToEnd):
    """Its decrypter pools a side of 129 to 256 down to one place."""

    def __init__(self, layer: str, narrow: int, vgg: Depth, inverter: bool) -> None:
        super().__init__(layer, narrow, vgg)
        self.inverter.requires_grad_(inverter)
        count, wide = self.channels, 2 * self.channels // narrow
        self.head, self.decrypter = nn.Sequential(), nn.Sequential()
        for inputs, outputs in pairwise([3 * count, wide, wide, wide // 2, count]):
            self.head.extend([conv(inputs, outputs), nn.ReLU()])
        inputs = 3
        for group in (*([n // narrow for n in group] for group in DECRYPTER), [2 * count]):
            for outputs in group:
                self.decrypter.append(block(inputs, outputs, "reflect"))
                inputs = outputs
            self.decrypter.append(nn.MaxPool2d(2, ceil_mode=True))

    def paint(self, content: Features, brush: Tensor) -> Tensor:
        """With the style's own statistics in the place of the photo's."""
        return self._encrypt(content[self.layer], brush, brush.chunk(2, 1)[1])

    def hide(self, feature: Tensor, painting: Tensor, brush: Tensor) -> Tensor:
        return self._encrypt(feature, brush, brush.chunk(2, 1)[0])

    def statistics(self, carrier: Tensor, mask: Tensor | None) -> Tensor:
        return self.decrypter(carrier).flatten(1)

    def _encrypt(self, feature: Tensor, brush: Tensor, statistics: Tensor) -> Tensor:
        tiled = statistics[..., None, None].expand(-1, -1, *feature.shape[2:])
        return self.decoder(self.head(torch.cat([self.method([feature], brush), tiled], 1)))


class CompactEndToEnd(EndToEnd):
    """Its encrypter ends in a `Writer` and a `Secret`: AdaIN's decoder cannot mark a flat area."""

    def __init__(self, layer: str, narrow: int, vgg: Depth, inverter: bool) -> None:
        super().__init__(layer, narrow, vgg)
        if inverter:
            self.inverter = Reader(self.channels, self.cell, 256 // narrow)
        self.writer = Writer(self.channels, self.cell, 192 // narrow)
        self.secret = Secret(2 * self.channels, self.cell)
        self.stride = self.secret.side

    def sought(self, feature: Tensor, brush: Tensor) -> Tensor:
        """Standardised, since the next step throws the style's statistics away in any case."""
        return standardise(feature, brush)[0]

    def hide(self, feature: Tensor, painting: Tensor, brush: Tensor) -> Tensor:
        carrier = self.writer(painting, self.sought(feature, brush))
        return self.secret.write(carrier, brush.chunk(2, 1)[0])

    def statistics(self, carrier: Tensor, mask: Tensor | None) -> Tensor:
        return self.secret.read(carrier, None if mask is None else weigh(mask, self.stride))
