"""The parts of the compact SCTNet. A `Hand` does their arithmetic."""

import torch
from torch import Tensor, nn

from underpaint.lab.nets.hands import Film, Hand

DEAD = 0.2  # of the largest norm among a layer's filters


def conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 2 + stride, stride)


class Down(nn.Module):
    """Half the resolution."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.shrink, self.conv = conv(inputs, outputs, stride=2), conv(outputs, outputs)
        self.film = Film(outputs, normalised=True)

    def forward(self, x: Tensor, hand: Hand) -> Tensor:
        return hand.steer(self.film, hand.conv(self.conv, hand.relu(hand.conv(self.shrink, x))))

    def revive(self) -> None:
        """Give each filter that has withered the opposite of a live one. Nothing reads it yet."""
        weight, bias = self.shrink.weight, self.shrink.bias
        assert bias is not None
        norms = weight.flatten(1).norm(dim=1)
        dead = (norms < DEAD * norms.max()).nonzero()[:, 0]
        live = norms.argsort(descending=True)[torch.arange(len(dead)) % (len(norms) - len(dead))]
        weight[dead] = torch.randn_like(weight[dead]) * weight[live].std() / 2 - weight[live]
        bias[dead], self.conv.weight[:, dead] = 0.1, 0


class Residual(nn.Module):
    def __init__(self, channels: int, normalised: bool = False) -> None:
        super().__init__()
        self.first, self.first_film = conv(channels, channels), Film(channels, normalised)
        self.second, self.second_film = conv(channels, channels), Film(channels)

    def forward(self, x: Tensor, hand: Hand) -> Tensor:
        x = hand.keep(x)
        inner = hand.relu(hand.steer(self.first_film, hand.conv(self.first, x)))
        return x + hand.steer(self.second_film, hand.conv(self.second, inner))


class Up(nn.Module):
    """Twice the resolution, joined with the encoder's features there."""

    def __init__(self, inputs: int, outputs: int, blocks: int) -> None:
        super().__init__()
        self.narrow, self.film = nn.Conv2d(inputs, outputs, 1), Film(outputs, normalised=True)
        self.blocks = nn.ModuleList(Residual(outputs) for _ in range(blocks))

    def forward(self, x: Tensor, skip: Tensor, hand: Hand) -> Tensor:
        x = hand.enlarge(hand.keep(hand.conv(self.narrow, hand.keep(x))))
        x = hand.steer(self.film, x + skip)
        for block in self.blocks:
            x = block(x, hand)
        return x


class Subpixel(nn.Module):
    """Three channels of 2 x 2 sub-pixels, as twelve.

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

    def forward(self, x: Tensor, hand: Hand) -> Tensor:
        flat = self.weight.mean((3, 4), keepdim=True)
        weight = (self.weight - flat + flat.mean(1, keepdim=True)).flatten(0, 1)
        return hand.leave(x, weight, self.bias[:, None].expand(3, 4).flatten())


class Grain(nn.Module):
    """Turns noise into strokes where the photo offers nothing to paint, as much as a style asks.

    Such strokes would stand still while a scene moves, so clips come without noise. The style then
    steers the whole network another way, which is learned for steadiness.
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
