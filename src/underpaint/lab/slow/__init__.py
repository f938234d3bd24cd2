"""Ways to paint that need torch, for `--method`."""

from collections.abc import Callable

import torch
from torch import Tensor

from underpaint.lab.data import to_tensor
from underpaint.lab.recipes.graphs import to_bytes
from underpaint.lab.slow.gatys import Gatys
from underpaint.lab.slow.wct import Wct
from underpaint.media.arrays import Pixels, padded
from underpaint.painting.ways import Repaint
from underpaint.runtime.model import Model

LEAST_SIDE = 16  # for VGG's poolings and reflections


def repainter(method: str, style: Pixels, model: Model, steps: int) -> Repaint:
    way: Callable[[Tensor, Tensor], Tensor]
    if method == "wct":
        way = Wct(_tensor(style), model.folder)
    else:
        way = Gatys(_tensor(style), steps, from_photo=method == "gatys")

    def repaint(photo: Pixels, painting: Pixels) -> Pixels:
        result = to_bytes(way(_tensor(photo), _tensor(painting)))
        return result[0, : photo.shape[0], : photo.shape[1]].numpy().copy()

    return repaint


def _tensor(pixels: Pixels) -> Tensor:
    return to_tensor([padded(pixels, 8, LEAST_SIDE)], torch.device("cpu"))
