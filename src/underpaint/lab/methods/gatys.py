"""Painting by optimising the pixels themselves (Gatys, Ecker and Bethge, 2016)."""

import torch
from torch import Tensor

from underpaint.lab.checkpoint import read_parts
from underpaint.lab.losses.perceptual import content_loss, gram_loss
from underpaint.lab.losses.pixels import range_loss
from underpaint.lab.machine import cpu_has_bf16
from underpaint.lab.nets.statistics import gram, mean_and_covariance
from underpaint.lab.nets.vgg import VGG
from underpaint.models.folder import SHIPPED

CONTENT, RANGE = 0.15, 100.0  # beside a style loss of 1
SCALE = 1e4  # L-BFGS ignores curvature below a fixed size


class Gatys:
    """On the shipped VGG-16, so it ends at relu4_1. Each loss is relative to its target's size."""

    def __init__(self, style: Tensor, steps: int, from_photo: bool) -> None:
        self.steps, self.from_photo, self.vgg = steps, from_photo, VGG(padding="reflect")
        self.vgg.load_state_dict(read_parts(SHIPPED / "art", ["vgg"])["vgg"])
        self.vgg.channels_last()
        self.grams = self._analyse(style)[0]

    def __call__(self, photo: Tensor, painting: Tensor) -> Tensor:
        content = self._analyse(photo)[1]
        unit = content.float().square().mean()
        start = photo if self.from_photo else painting
        rows = start.permute(0, 2, 3, 1).contiguous().clone().requires_grad_()
        optimiser = torch.optim.LBFGS(
            [rows], max_iter=self.steps, history_size=10, line_search_fn="strong_wolfe"
        )

        def loss() -> Tensor:
            grams, features = self._analyse(pixels := rows.permute(0, 3, 1, 2))
            style = torch.cat(list(map(gram_loss, grams, self.grams, strict=False))).square().mean()
            total = style + CONTENT * content_loss(features, content)[0] / unit
            total = SCALE * (total + RANGE * range_loss(pixels))
            optimiser.zero_grad()
            total.backward()
            return total.detach()

        optimiser.step(loss)
        return rows.detach().permute(0, 3, 1, 2)

    def _analyse(self, pixels: Tensor) -> tuple[list[Tensor], Tensor]:
        with torch.autocast("cpu", enabled=cpu_has_bf16()):
            features = list(self.vgg(pixels).values())
        return [gram(*mean_and_covariance(x)) for x in features], features[-1]
