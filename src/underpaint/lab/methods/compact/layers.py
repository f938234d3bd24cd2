"""The layers of the compact SCTNet. Maps are (N, C, H, W), and `ops` does the arithmetic."""

import torch
from torch import Tensor, nn

from underpaint.lab.methods.compact.quantisation import Film, FloatOps

DEAD = 0.2  # of the largest norm among a layer's filters


def conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 2 + stride, stride)


class Down(nn.Module):
    """A strided and a plain convolution, which halve the resolution, and then FiLM."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.shrink, self.conv = conv(inputs, outputs, stride=2), conv(outputs, outputs)
        self.film = Film(outputs, normalised=True)

    def forward(self, x: Tensor, ops: FloatOps) -> Tensor:
        return ops.modulate(self.film, ops.conv(self.conv, ops.relu(ops.conv(self.shrink, x))))

    def revive(self) -> None:
        """Replace each dead filter by the negative of a live one, with no change to the output."""
        weight, bias = self.shrink.weight, self.shrink.bias
        assert bias is not None
        norms = weight.flatten(1).norm(dim=1)
        dead = (norms < DEAD * norms.max()).nonzero()[:, 0]
        live = norms.argsort(descending=True)[torch.arange(len(dead)) % (len(norms) - len(dead))]
        weight[dead] = torch.randn_like(weight[dead]) * weight[live].std() / 2 - weight[live]
        bias[dead], self.conv.weight[:, dead] = 0.1, 0


class Residual(nn.Module):
    """Two convolutions, each with FiLM, added to the input."""

    def __init__(self, channels: int, normalised: bool = False) -> None:
        super().__init__()
        self.first, self.first_film = conv(channels, channels), Film(channels, normalised)
        self.second, self.second_film = conv(channels, channels), Film(channels)

    def forward(self, x: Tensor, ops: FloatOps) -> Tensor:
        x = ops.quantise(x)
        inner = ops.relu(ops.modulate(self.first_film, ops.conv(self.first, x)))
        return x + ops.modulate(self.second_film, ops.conv(self.second, inner))


class Up(nn.Module):
    """Doubles the resolution, adds the encoder's skip connection, and refines the sum."""

    def __init__(self, inputs: int, outputs: int, blocks: int) -> None:
        super().__init__()
        self.narrow, self.film = nn.Conv2d(inputs, outputs, 1), Film(outputs, normalised=True)
        self.blocks = nn.ModuleList(Residual(outputs) for _ in range(blocks))

    def forward(self, x: Tensor, skip: Tensor, ops: FloatOps) -> Tensor:
        x = ops.upsample(ops.quantise(ops.conv(self.narrow, ops.quantise(x))))
        x = ops.modulate(self.film, x + skip)
        for block in self.blocks:
            x = block(x, ops)
        return x


class Subpixel(nn.Module):
    """The last convolution: twelve channels, which are 2 x 2 sub-pixels for each of three colours.

    The four sub-pixels of a channel share their bias and their answer to a flat input. Left free,
    they learn a checkerboard, which is the cheapest way to look like fine texture to VGG.
    """

    def __init__(self, inputs: int) -> None:
        super().__init__()
        first = torch.randn(3, 1, inputs, 3, 3) / (9 * inputs) ** 0.5
        self.weight, self.bias = (
            nn.Parameter(first.repeat(1, 4, 1, 1, 1)),
            nn.Parameter(torch.zeros(3)),
        )

    def forward(self, x: Tensor, ops: FloatOps) -> Tensor:
        flat = self.weight.mean((3, 4), keepdim=True)
        weight = (self.weight - flat + flat.mean(1, keepdim=True)).flatten(0, 1)
        return ops.last_conv(x, weight, self.bias[:, None].expand(3, 4).flatten())


class Grain(nn.Module):
    """Turns noise into strokes where the photo offers nothing to paint, as much as a style asks.

    Such strokes would stand still while a scene moves, so clips come without noise. The style then
    conditions the whole network with other FiLM values, which are learned for steadiness.
    """

    def __init__(self, channels: int, cell: int, hidden: int, films: int) -> None:
        super().__init__()
        self.draw = nn.Conv2d(1, channels, cell, cell, bias=False)
        self.gate = nn.Conv2d(channels, channels, 1)
        self.head = nn.Linear(hidden, channels + films)
        for weight in self.head.parameters():
            nn.init.zeros_(weight)

    def forward(self, x: Tensor, noise: Tensor, gain: Tensor) -> Tensor:
        return x + self.draw(noise) * self.gate(x).sigmoid() * (2 + gain.to(x.dtype))
