"""The Contrastive Coherence Preserving Loss (CCPL paper, section 3.1)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

NEIGHBOURS = tuple((dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx)


def choose_anchors(features: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Rows and columns of up to `count` distinct places, off the border where there is room."""
    top, left = (int(side > 2) for side in features.shape[2:])
    height, width = features.shape[2] - 2 * top, features.shape[3] - 2 * left
    chosen = torch.randperm(height * width, device=features.device)[:count]
    return top + chosen // width, left + chosen % width


def differences(features: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Eq. 2: each anchor minus its eight neighbours, from (N, C, H, W) to (N, 8 * anchors, C)."""
    dy, dx = rows.new_tensor([(0, 0), *NEIGHBOURS]).T
    rows = (rows[:, None] + dy).clamp(0, features.shape[2] - 1)
    columns = (columns[:, None] + dx).clamp(0, features.shape[3] - 1)
    patches = features.permute(0, 2, 3, 1)[:, rows, columns].float()
    return (patches[:, :, :1] - patches[:, :, 1:]).flatten(1, 2)


def info_nce(queries: Tensor, keys: Tensor, temperature: float) -> Tensor:
    """Eq. 3 on (N, M, C) vectors, as a mean. Negatives come from the same picture."""
    with torch.autocast(queries.device.type, enabled=False):
        logits = normalize(queries.float(), dim=2) @ normalize(keys.float(), dim=2).mT
        return -(logits / temperature).log_softmax(2).diagonal(dim1=1, dim2=2).mean()


class CCPL(nn.Module):
    """Asks neighbouring patches of a result to differ as those of its input do.

    Its heads are trained with the network, so give its parameters to the optimiser. As in the
    authors' code, the content carries no gradient, vectors are averaged and layers are summed.

    Args:
        channels: The width of each feature map that will be passed.
        anchors: Places drawn in each map; each gives eight difference vectors.
        temperature: Of the softmax in Eq. 3.
        layers: The indices of the maps to use; all by default.
    """

    def __init__(
        self,
        channels: Sequence[int],
        anchors: int = 8,
        temperature: float = 0.07,
        layers: Sequence[int] | None = None,
    ) -> None:
        super().__init__()
        if anchors < 1 or not temperature > 0:
            raise ValueError("CCPL needs at least one anchor, and a temperature above 0")
        self.channels, self.anchors, self.temperature = list(channels), anchors, temperature
        self.layers = list(range(len(channels)) if layers is None else layers)
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(c, c), nn.ReLU(), nn.Linear(c, max(c // 4, 2)))
            for c in (channels[i] for i in self.layers)
        )

    def forward(self, generated: Sequence[Tensor], content: Sequence[Tensor]) -> Tensor:
        """From two lists of (N, C, H, W) maps, of any size and float type, to a float32 scalar."""
        shapes, theirs = ([tuple(x.shape) for x in maps] for maps in (generated, content))
        if shapes != theirs or [shape[1] for shape in shapes] != self.channels:
            raise ValueError(f"CCPL of {self.channels} channels was given {shapes} and {theirs}")
        total = generated[0].new_zeros((), dtype=torch.float32)
        for head, i in zip(self.heads, self.layers, strict=True):
            anchors = choose_anchors(generated[i], self.anchors)
            kind = next(head.parameters()).dtype
            queries, keys = (
                head(differences(x, *anchors).to(kind)) for x in (generated[i], content[i])
            )
            total = total + info_nce(queries, keys.detach(), self.temperature)
        return total
