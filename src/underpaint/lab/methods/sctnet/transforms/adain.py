"""Adaptive instance normalisation (Huang and Belongie, 2017)."""

import torch
from torch import Tensor

from underpaint.lab.methods.sctnet.transforms.base import Maps, Transform, standardise
from underpaint.lab.nets.statistics import moments


class AdaIN(Transform):
    def describe(self, style: Maps, weight: Tensor | None) -> Tensor:
        return torch.cat(moments(style[0], weight), 1)

    def forward(self, content: Maps, conditioning: Tensor) -> Tensor:
        standard, code = standardise(content[0], conditioning)
        mean, deviation = code[..., None, None].chunk(2, 1)
        return standard * deviation + mean
