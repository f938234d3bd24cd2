"""Content and style losses on VGG features. Each gives one value a sample, shape (N,).

The CCPL paper writes Eq. 5 and 6 as norms; its weights belong to the mean squares used here.
"""

import torch
from torch import Tensor
from torch.linalg import vector_norm
from torch.nn.functional import normalize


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


def relaxed_emd(generated: Tensor, style: Tensor) -> Tensor:
    """The relaxed earth mover's distance (Kolkin et al., 2019) of two sets of vectors (N, n, C).

    Each vector is matched to its nearest in the other set, by cosine distance, so it is in [0, 2].
    Unlike a Gram loss, it is not satisfied by a blend of strokes that the painter never made.
    """
    centre = style.mean(1, keepdim=True)
    ours, theirs = (normalize((x - centre).float(), dim=2) for x in (generated, style))
    with torch.no_grad():
        cosines = ours @ theirs.mT
    nearest_style, nearest_place = (cosines.max(axis, keepdim=True).indices for axis in (2, 1))
    forth = (ours * theirs.take_along_dim(nearest_style, 1)).sum(2).mean(1)
    back = (theirs * ours.take_along_dim(nearest_place.mT, 1)).sum(2).mean(1)
    return 1 - (forth + back) / 2


def normalised_loss(generated: Tensor, target: Tensor) -> Tensor:
    """L_nor (Cheng et al., 2021): the squared distance of Gram matrices, over its upper bound."""
    distance, ours, theirs = (
        x.float().square().sum((1, 2)) for x in (generated - target, generated, target)
    )
    return distance / (ours + theirs + 1e-12).detach()
