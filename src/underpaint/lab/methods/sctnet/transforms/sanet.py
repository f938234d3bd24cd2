"""Style-attentional networks (Park and Lee, 2019), on two layers: relu4_1 and relu5_1."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from underpaint.lab.methods.sctnet.transforms.base import Maps, Transform, standardise
from underpaint.lab.nets.statistics import moments, weigh

GRID = 32  # an exported code has one length, so the style is pooled to this many cells each way
EMPTY = 1e-30  # the weight of a cell that no place falls into


class Attention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (
            nn.Conv2d(channels, channels, 1) for _ in range(4)
        )

    def describe(self, style: Tensor, weight: Tensor | None, grid: int) -> Tensor:
        """Each place's key, value and log weight, as (N, 2C + 1, n).

        With a `weight`, as in an exported graph, places are pooled into `grid` x `grid` cells. A
        map that is no larger than that gives the same attention as in training.
        """
        standard, _ = standardise(style, torch.cat(moments(style, weight), 1))
        if weight is None:
            weight = torch.ones_like(style[:, :1])
        else:
            # Clamped, because the ONNX optimiser would drop the addition of so small a number.
            totals = _cell_sums(weight, grid).clamp_min(EMPTY)
            standard, style = (_cell_sums(x * weight, grid) / totals for x in (standard, style))
            weight = totals
        return torch.cat([self.key(standard), self.value(style), weight.log()], 1).flatten(2)

    def forward(self, content: Tensor, standard: Tensor, places: Tensor) -> Tensor:
        keys, values, prior = places.split(content.shape[1], 1)
        attention = (self.query(standard).flatten(2).mT @ keys + prior).softmax(2)
        found = (attention @ values.mT).unflatten(1, content.shape[2:])
        return content + self.out(found.permute(0, 3, 1, 2))


class SANet(Transform):
    LEVELS = 2
    MIXABLE = False

    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        # Only from relu3_1 is the next layer wider.
        self.narrow = nn.Conv2d(2 * channels, channels, 1) if channels < 512 else nn.Identity()
        self.fine, self.coarse = Attention(channels), Attention(channels)
        self.merge = nn.Conv2d(channels, channels, 3, padding=1, padding_mode="reflect")
        nn.init.dirac_(self.merge.weight)

    def describe(self, style: Maps, weight: Tensor | None) -> Tensor:
        fine = self.fine.describe(style[0], weight, GRID)
        coarse = self.coarse.describe(self.narrow(style[1]), _halved(weight), GRID // 2)
        return torch.cat([fine, coarse], 2).flatten(1)

    def survey(self, content: Maps, code: Tensor, weight: Tensor | None) -> Tensor:
        statistics = (
            *moments(content[0], weight),
            *moments(self.narrow(content[1]), _halved(weight)),
        )
        return torch.cat([*statistics, code], 1)

    def forward(self, content: Maps, conditioning: Tensor) -> Tensor:
        first, conditioning = standardise(content[0], conditioning)
        second, code = standardise(deeper := self.narrow(content[1]), conditioning)
        places = code.unflatten(1, (2 * self.channels + 1, -1))
        many, few = places.split(places.shape[2] * 4 // 5, 2)
        coarse = interpolate(self.coarse(deeper, second, few), scale_factor=2)
        return self.merge(self.fine(content[0], first, many) + coarse)


def _cell_sums(x: Tensor, grid: int) -> Tensor:
    """From (N, C, H, W) to (N, C, grid, grid). Each place is added to exactly one cell.

    By products, because adaptive pooling cannot be exported for any size.
    """
    cells = torch.arange(grid, device=x.device)[:, None]
    rows, columns = (
        (torch.arange(side, device=x.device) * grid // side == cells).float()
        for side in x.shape[2:]
    )
    return rows @ x @ columns.T


def _halved(weight: Tensor | None) -> Tensor | None:
    return None if weight is None else weigh(weight, 2)
