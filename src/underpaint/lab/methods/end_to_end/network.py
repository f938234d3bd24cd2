"""The end-to-end model: one network paints and hides the statistics that AdaIN takes away."""

from abc import abstractmethod
from itertools import pairwise

import torch
from torch import Tensor, nn

from underpaint.lab.methods.end_to_end.pattern import StatisticsPattern
from underpaint.lab.methods.hiding.cells import Reader, Writer, conv
from underpaint.lab.methods.hiding.network import HidingNetwork, block
from underpaint.lab.methods.sctnet.network import Decoder
from underpaint.lab.methods.sctnet.transforms.base import standardise
from underpaint.lab.nets.statistics import moments, weigh
from underpaint.lab.nets.vgg import VGG, Depth, Features

LEAST = 1e-5**0.5  # the least deviation that a true feature is given
# The widths of the published decrypter's convolutions; a pooling follows each group.
DECRYPTER = ((64,), (64,), (128,), (128,), (256,), (256, 256, 256), (512, 512))


class EndToEnd(HidingNetwork):
    """An encrypter, which ends in `decoder`; a decrypter; an `inverter`; and a `plain` decoder."""

    inverter: nn.Module

    def __init__(self, layer: str, narrow: int, vgg: Depth) -> None:
        super().__init__(layer, narrow)
        self.plain, self.inverter = Decoder(layer, narrow), VGG(vgg, [layer], "reflect")

    @property
    def restorer(self) -> Decoder:
        return self.plain

    @abstractmethod
    def statistics(self, carrier: Tensor, mask: Tensor | None) -> Tensor:
        """The photo's statistics (N, 2C), as the decrypter reads them from the carrier."""

    def inverter_target(self, feature: Tensor, conditioning: Tensor) -> Tensor:
        """What the inverter should estimate: AdaIN's output."""
        return self.transform([feature], conditioning)

    def invert(self, carrier: Tensor) -> Tensor:
        estimate = self.inverter(carrier)
        return estimate[self.layer] if isinstance(self.inverter, VGG) else estimate

    def decrypt(self, carrier: Tensor, estimate: Tensor, mask: Tensor | None = None) -> Tensor:
        mean, deviation = self.statistics(carrier, mask).float().chunk(2, 1)
        return torch.cat([*moments(estimate, self._weight(mask)), mean, deviation + LEAST], 1)


class PublishedEndToEnd(EndToEnd):
    """As published. Its decrypter pools a side of 129 to 256 down to one place."""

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

    def paint(self, content: Features, conditioning: Tensor) -> Tensor:
        """A painting that hides the style's own statistics in place of the photo's."""
        return self._encrypt(content[self.layer], conditioning, conditioning.chunk(2, 1)[1])

    def hide(self, feature: Tensor, painting: Tensor, conditioning: Tensor) -> Tensor:
        return self._encrypt(feature, conditioning, conditioning.chunk(2, 1)[0])

    def statistics(self, carrier: Tensor, mask: Tensor | None) -> Tensor:
        return self.decrypter(carrier).flatten(1)

    def _encrypt(self, feature: Tensor, conditioning: Tensor, statistics: Tensor) -> Tensor:
        tiled = statistics[..., None, None].expand(-1, -1, *feature.shape[2:])
        return self.decoder(
            self.head(torch.cat([self.transform([feature], conditioning), tiled], 1))
        )


class CompactEndToEnd(EndToEnd):
    """It adds a `Writer` and a `StatisticsPattern`, as AdaIN's decoder cannot mark a flat area."""

    def __init__(self, layer: str, narrow: int, vgg: Depth, inverter: bool) -> None:
        super().__init__(layer, narrow, vgg)
        if inverter:
            self.inverter = Reader(self.channels, self.cell, 256 // narrow)
        self.writer = Writer(self.channels, self.cell, 192 // narrow)
        self.secret = StatisticsPattern(2 * self.channels, self.cell)
        self.stride = self.secret.side

    def inverter_target(self, feature: Tensor, conditioning: Tensor) -> Tensor:
        """Standardised, since the next step throws the style's statistics away in any case."""
        return standardise(feature, conditioning)[0]

    def hide(self, feature: Tensor, painting: Tensor, conditioning: Tensor) -> Tensor:
        carrier = self.writer(painting, self.inverter_target(feature, conditioning))
        return self.secret.write(carrier, conditioning.chunk(2, 1)[0])

    def statistics(self, carrier: Tensor, mask: Tensor | None) -> Tensor:
        return self.secret.read(carrier, None if mask is None else weigh(mask, self.stride))
