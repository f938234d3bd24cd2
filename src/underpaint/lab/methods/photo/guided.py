"""Affine colour maps on a coarse grid, fitted as by the guided filter of He, Sun and Tang.

Maps are (N, h, w, 3, 4): in each cell, the matrix that takes (R, G, B, 1) to three channels.
"""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, conv2d, interpolate, pad

CELL = 2
WINDOW = 3  # cells
EDGE = 0.08**2  # variation that is stronger than this, as a variance, is an edge and not detail
RIDGE = 0.012**2  # detail that is fainter than this, as a variance, does not modulate the fit


def decompose(pixels: Tensor, windows: tuple[int, ...]) -> tuple[Tensor, Tensor]:
    """The pixels at half size, and their grey detail up to each window's size, without edges."""
    # As a convolution, because OpenVINO pools three channels slowly.
    mean_of_four = torch.eye(3, device=pixels.device)[..., None, None].expand(3, 3, 2, 2) / 4
    with torch.autocast(pixels.device.type, enabled=False):
        small = conv2d(pixels.float(), mean_of_four, stride=2).contiguous()
    grey, bands = small.mean(1, keepdim=True), []
    for side in windows:
        mean = _blur(grey, side)
        share = EDGE / (_blur(grey * grey, side) - mean * mean + EDGE)
        bands.append(_blur(share, side) * grey - _blur(share * mean, side))
        grey = grey - bands[-1]
    return small, torch.cat(bands, 1)


def fit(guide: Tensor, target: Tensor) -> Tensor:
    """The maps that best take `guide` to `target` in each window. Both are (N, 3, H, W)."""
    both = torch.cat([guide.float() - 0.5, target.float()], 1)
    mean = _local(both)
    ridge = RIDGE * torch.eye(6, device=guide.device)[..., None, None]
    # The normal equations, a row for each colour of the guide, solved by elimination.
    rows = [_local(both * both[:, i, None]) - mean * mean[:, i, None] + ridge[i] for i in range(3)]
    for i in range(3):
        pivot = rows[i] / rows[i][:, i, None]
        rows = [pivot if j == i else row - row[:, i, None] * pivot for j, row in enumerate(rows)]
    gains, offset = [row[:, 3:] for row in rows], mean[:, 3:]
    for i, gain in enumerate(gains):
        offset = offset - gain * (mean[:, i, None] + 0.5)
    maps = torch.stack([*gains, offset], 2).flatten(1, 2)
    return _blur(maps, WINDOW).permute(0, 2, 3, 1).unflatten(3, (3, 4))


def apply(maps: Tensor, pixels: Tensor) -> Tensor:
    """Each pixel of (N, 3, H, W) through the maps, interpolated between the centres of cells."""
    planes = interpolate(maps.flatten(3).permute(0, 3, 1, 2), pixels.shape[2:], mode="bilinear")
    colours = pad(pixels.float(), (0, 0, 0, 0, 0, 1), value=1)
    return (planes.unflatten(1, (3, 4)) * colours[:, None]).sum(2)


def _local(x: Tensor) -> Tensor:
    return _blur(avg_pool2d(x, CELL), WINDOW)


def _blur(x: Tensor, side: int) -> Tensor:
    x = pad(x, (side // 2,) * 4, "replicate")
    return (
        avg_pool2d(x, 3, 1) if side == 3 else avg_pool2d(avg_pool2d(x, (1, side), 1), (side, 1), 1)
    )
