"""CUT's PatchNCE: a patch of the result should resemble the input's there, and no other."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from underpaint.lab.losses.ccpl import info_nce


class PatchNCE(nn.Module):
    def __init__(
        self, channels: Sequence[int], patches: int, width: int = 256, temperature: float = 0.07
    ) -> None:
        super().__init__()
        self.patches, self.temperature = patches, temperature
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(c, width), nn.ReLU(), nn.Linear(width, width)) for c in channels
        )

    def forward(self, generated: Sequence[Tensor], content: Sequence[Tensor]) -> Tensor:
        """From two lists of (N, C, H, W) maps to the mean over patches and layers."""
        losses = []
        for head, result, source in zip(self.heads, generated, content, strict=True):
            ours, theirs = (x.permute(0, 2, 3, 1).flatten(1, 2) for x in (result, source))
            places = torch.randperm(ours.shape[1], device=ours.device)[: self.patches]
            keys = head(theirs[:, places].detach()).detach()
            losses.append(info_nce(head(ours[:, places]), keys, self.temperature))
        return torch.stack(losses).mean()
