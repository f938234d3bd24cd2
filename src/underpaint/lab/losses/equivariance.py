"""Equivariance to synthetic motion, which lessens flicker. Pictures are (N, 3, H, W)."""

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, interpolate

EDGE = 8  # pixels that may have come from outside the picture


def random_motion(side: int, shift: int, bend: float) -> Tensor:
    """Where each pixel of a square comes from, as `grid_sample` takes it: (1, side, side, 2).

    All move by up to `shift` whole pixels, and smoothly by about `bend` more.
    """
    places = torch.stack(torch.meshgrid(*[torch.arange(side)] * 2, indexing="xy"), 2)
    bent = interpolate(bend * torch.randn(1, 2, 4, 4), side, mode="bicubic").permute(0, 2, 3, 1)
    return (places - torch.randint(shift + 1, (2,)) + bent + 0.5) * 2 / side - 1


def warp(pixels: Tensor, grid: Tensor) -> Tensor:
    """Resample along a `random_motion`, in float32: bf16 would be off by a third of a pixel."""
    return grid_sample(pixels.float(), grid, padding_mode="reflection", align_corners=False)


def equivariance_loss(painting: Tensor, next_painting: Tensor, grid: Tensor) -> Tensor:
    """The mean absolute difference between painting then warping, and warping then painting."""
    return (warp(painting, grid) - next_painting)[..., EDGE:-EDGE, EDGE:-EDGE].abs().mean()
