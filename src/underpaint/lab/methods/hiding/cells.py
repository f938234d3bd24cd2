"""The compact presets' hiding networks. Each cell of pixels carries the feature that lies over it.

They work on cells, not pixels, so they are local, take any size, and cost little for their width.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pixel_shuffle, pixel_unshuffle

FAINT = 2 / 255  # about the size of a hidden signal


def conv(inputs: int, outputs: int, gain: float = 1.0) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode="reflect")
    nn.init.normal_(layer.weight, std=gain / (9 * inputs) ** 0.5)
    return layer


class Cells(nn.Module):
    """Each cell's values as channels, whitened: a faint signal then counts as much as the cover."""

    def __init__(self, cell: int) -> None:
        super().__init__()
        self.cell, self.channels = cell, 3 * cell**2
        self.whitening = nn.Buffer(torch.eye(self.channels))

    def calibrate(self, covers: Tensor) -> None:
        rows = self._unfolded(covers).transpose(0, 1).flatten(1).double()
        variances, axes = torch.linalg.eigh(rows.cov())
        self.whitening.copy_((axes / (variances + FAINT**2).sqrt() @ axes.T).half())

    def forward(self, pixels: Tensor) -> Tensor:
        with torch.autocast(pixels.device.type, enabled=False):
            return conv2d(self._unfolded(pixels), self.whitening[..., None, None])

    def _unfolded(self, pixels: Tensor) -> Tensor:
        return pixel_unshuffle(pixels.float() - 0.5, self.cell)


class Residual(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(nn.ReLU(), conv(width, width, 1.4), nn.ReLU(), conv(width, width, 0.3))

    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class Writer(nn.Module):
    """Adds a faint signal to a cover. It sees the cover, so it can clear a place for the signal."""

    def __init__(self, channels: int, cell: int, width: int) -> None:
        super().__init__()
        self.cells = Cells(cell)
        self.cover, self.message = conv(self.cells.channels, width, 0.3), conv(channels, width, 0.5)
        self.rest = nn.Sequential(Residual(width), conv(width, self.cells.channels))

    def forward(self, cover: Tensor, message: Tensor) -> Tensor:
        signal = self.rest(self.cover(self.cells(cover)) + self.message(message))
        return cover + FAINT * pixel_shuffle(signal.float(), self.cells.cell)


class Reader(nn.Sequential):
    def __init__(self, channels: int, cell: int, width: int) -> None:
        cells = Cells(cell)
        inner = conv(cells.channels, width), Residual(width), Residual(width)
        super().__init__(cells, *inner, conv(width, channels, 0.5))
