"""The two-stage model: AdaIN paints, then networks after HiDDeN (Zhu et al., 2018) hide."""

import torch
from torch import Tensor, nn

from underpaint.lab.methods.hiding.cells import Reader, Writer
from underpaint.lab.methods.hiding.network import HidingNetwork, block

WIDTH = 64


def _xavier(module: nn.Module) -> None:
    if isinstance(module, nn.Conv2d) and module.bias is not None:
        nn.init.xavier_uniform_(module.weight)
        nn.init.zeros_(module.bias)


def _blocks(inputs: int, width: int, count: int) -> nn.Sequential:
    return nn.Sequential(block(inputs, width), *(block(width, width) for _ in range(count - 1)))


class MessageEncoder(nn.Module):
    """As published. The feature is reshaped to planes of the cover's size, so it is not local."""

    def __init__(self, planes: int, width: int) -> None:
        super().__init__()
        self.entry, self.middle = block(3, width), _blocks(width + planes, width, 3)
        self.exit = block(width + 3, 3)
        self.apply(_xavier)

    def forward(self, cover: Tensor, feature: Tensor) -> Tensor:
        message = feature.reshape(len(cover), -1, *cover.shape[2:])
        x = self.middle(torch.cat([self.entry(cover), message], 1))
        return self.exit(torch.cat([x, cover], 1)).float().clamp(0, 1)


class MessageDecoder(nn.Module):
    def __init__(self, planes: int, cell: int, width: int) -> None:
        super().__init__()
        self.cell, self.blocks = cell, nn.Sequential(*_blocks(3, width, 7), block(width, planes))
        self.apply(_xavier)

    def forward(self, carrier: Tensor) -> Tensor:
        count, _, height, width = carrier.shape
        return self.blocks(carrier).reshape(count, -1, height // self.cell, width // self.cell)


class Discriminator(nn.Sequential):
    """HiDDeN's: one score for a picture."""

    def __init__(self, narrow: int) -> None:
        width = WIDTH // narrow
        pooled = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, 1)
        super().__init__(_blocks(3, width, 3), *pooled)


class TwoStage(HidingNetwork):
    """The message is the photo's whole feature, so any painting can carry it."""

    HIDES_IN_ANY_PAINTING = True

    def __init__(self, layer: str, narrow: int, local: bool) -> None:
        super().__init__(layer, narrow)
        self.decoder.requires_grad_(False)
        self.writer: nn.Module
        self.reader: nn.Module
        if local:
            self.writer = Writer(self.channels, self.cell, 3 * WIDTH // narrow)
            self.reader = Reader(self.channels, self.cell, 4 * WIDTH // narrow)
        else:
            planes = self.channels // self.cell**2
            self.writer = MessageEncoder(planes, WIDTH // narrow)
            self.reader = MessageDecoder(planes, self.cell, WIDTH // narrow)

    def hide(self, feature: Tensor, painting: Tensor, conditioning: Tensor) -> Tensor:
        return self.writer(painting, feature)

    def invert(self, carrier: Tensor) -> Tensor:
        return self.reader(carrier).relu()
