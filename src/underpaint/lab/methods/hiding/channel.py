"""What happens to a carrier between its writing and its reading, as training sees it."""

import io
from dataclasses import dataclass

import torch
from PIL import Image
from torch import Tensor

from underpaint.errors import UnderpaintError
from underpaint.lab.data import to_tensor
from underpaint.lab.graphs import to_bytes
from underpaint.lab.methods.hiding.network import to_8_bits


@dataclass(frozen=True)
class Channel:
    """Distortions of a carrier (N, 3, H, W), with straight-through gradients. Not in the paper."""

    rounding: bool = False
    """Clamp it, and round it to 8 bits."""
    noise: float = 0.0
    """The deviation of added noise, in levels of 255."""
    jpeg: int = 0
    """Above 0, compress it at this quality."""
    jpeg_share: float = 1.0
    """The share of carriers that are compressed."""

    def __post_init__(self) -> None:
        if self.noise < 0 or not 0 <= self.jpeg <= 100 or not 0 <= self.jpeg_share <= 1:
            raise UnderpaintError("noise is at least 0, jpeg from 0 to 100, and its share 0 to 1")

    def __call__(self, carrier: Tensor) -> Tensor:
        if self.noise:
            carrier = carrier + torch.randn(carrier.shape).to(carrier) * self.noise / 255
        if self.rounding:
            carrier = to_8_bits(carrier)
        if self.jpeg:
            files = [self._compressed(x) for x in to_bytes(carrier.detach()).cpu()]
            chosen = (torch.rand(len(carrier), 1, 1, 1) < self.jpeg_share).to(carrier)
            carrier = carrier + chosen * (to_tensor(files, carrier.device) - carrier).detach()
        return carrier

    def _compressed(self, pixels: Tensor) -> Image.Image:
        Image.fromarray(pixels.numpy()).save(file := io.BytesIO(), "JPEG", quality=self.jpeg)
        return Image.open(file)


SAVED = Channel(rounding=True, jpeg=75, jpeg_share=0.1)
"""A carrier in an 8-bit file, and now and then a JPEG."""
