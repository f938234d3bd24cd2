"""The painting methods that need torch: `best`, `gatys` and `wct`."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

from underpaint.extra import Refine
from underpaint.lab.data import to_tensor
from underpaint.lab.graphs import to_bytes
from underpaint.media.arrays import Pixels, padded
lazy from underpaint.lab.methods.gatys import Gatys
lazy from underpaint.lab.methods.wct import Wct

LEAST_SIDE = 16  # for VGG's poolings and reflections


def refiner_for(method: str, style: Pixels, model: Path, steps: int) -> Refine:
    """A function from a photo and its fast painting, both uint8 (H, W, 3), to the result."""
    painter: Callable[[Tensor, Tensor], Tensor]
    if method == "wct":
        painter = Wct(_tensor(style), model)
    else:
        painter = Gatys(_tensor(style), steps, from_photo=method == "gatys")

    def refine(photo: Pixels, painting: Pixels) -> Pixels:
        result = to_bytes(painter(_tensor(photo), _tensor(painting)))
        return result[0, : photo.shape[0], : photo.shape[1]].numpy().copy()

    return refine


def _tensor(pixels: Pixels) -> Tensor:
    return to_tensor([padded(pixels, 8, LEAST_SIDE)], torch.device("cpu"))
