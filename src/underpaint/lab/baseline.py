"""What speed is compared with: the paper's SCTNet in eager float32 PyTorch, with random weights."""

from collections.abc import Callable

import torch

from underpaint.lab.nets.sctnet import SCTNet


def baseline(side: int) -> Callable[[], object]:
    """A call that paints one square picture, with the style already analysed."""
    network, pixels = SCTNet().eval().requires_grad_(False), torch.rand(1, 3, side, side)
    style = network.describe(pixels)
    return lambda: network(pixels, style)
