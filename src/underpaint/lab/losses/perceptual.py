"""Content and style losses on VGG features. Each gives one value a sample, shape (N,).

The paper writes Eq. 5 and 6 as norms; its weights belong to the mean squares used here.
"""

from torch import Tensor
from torch.linalg import vector_norm


def content_loss(generated: Tensor, content: Tensor) -> Tensor:
    """Eq. 5, for one layer's (N, C, H, W) features."""
    return (generated.float() - content.float()).square().mean((1, 2, 3))


def style_loss(generated: Tensor, style: Tensor) -> Tensor:
    """Eq. 6, for one layer's means and deviations, stacked as (N, 2, C)."""
    return (generated - style).square().mean(2).sum(1)


def gram_loss(generated: Tensor, target: Tensor) -> Tensor:
    """The distance of (N, C, C) Gram matrices, relative, so that wild styles do not dominate."""
    distance, size = (vector_norm(x, dim=(1, 2)) for x in (generated - target, target.float()))
    return distance / (size + 1e-6)


def normalised_loss(generated: Tensor, target: Tensor) -> Tensor:
    """L_nor (Cheng et al., 2021): the squared distance of Gram matrices, over its upper bound."""
    distance, ours, theirs = (
        x.float().square().sum((1, 2)) for x in (generated - target, generated, target)
    )
    return distance / (ours + theirs + 1e-12).detach()
