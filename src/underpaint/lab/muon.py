"""torch's Muon optimiser, for convolutions too."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


class ConvMuon(torch.optim.Muon):
    """torch's Muon takes only matrices, so it is given flat views of the weights."""

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        self.views = {weight: weight.detach().view(len(weight), -1) for weight in weights}
        super().__init__(list(self.views.values()), lr=lr, weight_decay=weight_decay)

    def step(self, closure: Any = None) -> Any:
        for weight, view in self.views.items():
            view.grad = None if weight.grad is None else weight.grad.reshape(view.shape)
        return super().step(closure)
