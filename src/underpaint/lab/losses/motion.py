"""Made-up motion, and the flicker that it causes."""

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


def moved(pixels: Tensor, grid: Tensor) -> Tensor:
    return grid_sample(pixels.float(), grid, padding_mode="reflection", align_corners=False)


def shift_loss(painting: Tensor, painting_of_moved: Tensor, grid: Tensor) -> Tensor:
    """Painting and then moving should be the same as moving and then painting."""
    return (moved(painting, grid) - painting_of_moved)[..., EDGE:-EDGE, EDGE:-EDGE].abs().mean()
