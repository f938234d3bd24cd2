"""The Contrastive Coherence Preserving Loss (CCPL paper, section 3.1)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

NEIGHBOURS = tuple((dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx)


def differences(features: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Eq. 2: each anchor minus its eight neighbours, from (N, C, H, W) to (N, 8 * anchors, C)."""
    dy, dx = rows.new_tensor([(0, 0), *NEIGHBOURS]).T
    patches = features.permute(0, 2, 3, 1)[:, rows[:, None] + dy, columns[:, None] + dx].float()
    return (patches[:, :, :1] - patches[:, :, 1:]).flatten(1, 2)


def info_nce(queries: Tensor, keys: Tensor, temperature: float) -> Tensor:
    """Eq. 3 on (N, M, C) vectors, as a mean. Negatives come from the same picture."""
    with torch.autocast(queries.device.type, enabled=False):
        logits = normalize(queries.float(), dim=2) @ normalize(keys.float(), dim=2).mT
        return -(logits / temperature).log_softmax(2).diagonal(dim1=1, dim2=2).mean()


class CCPL(nn.Module):
    """Asks neighbouring patches of the result to differ as those of the content do.

    `channels` gives each layer's width. The heads are trained with the network. As in the
    authors' code, keys carry no gradient and layers are summed.
    """

    def __init__(self, channels: Sequence[int], anchors: int = 8, temperature: float = 0.07):
        super().__init__()
        self.anchors, self.temperature = anchors, temperature
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(c, c), nn.ReLU(), nn.Linear(c, c // 4)) for c in channels
        )

    def forward(self, generated: Sequence[Tensor], content: Sequence[Tensor]) -> Tensor:
        """Both are lists of (N, C, H, W) maps, one for each head, at least 3 x 3."""
        losses = []
        for head, result, source in zip(self.heads, generated, content, strict=True):
            height, width = (side - 2 for side in result.shape[2:])
            chosen = torch.randperm(height * width, device=result.device)[: self.anchors]
            anchors = 1 + chosen // width, 1 + chosen % width
            queries, keys = (head(differences(x, *anchors)) for x in (result, source))
            losses.append(info_nce(queries, keys.detach(), self.temperature))
        return torch.stack(losses).sum()
