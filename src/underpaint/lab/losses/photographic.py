"""Losses that keep a result a photograph. Pixels are RGB in [0, 1] as (N, 3, H, W)."""

import torch
from torch import Tensor
from torch.linalg import vector_norm
from torch.nn.functional import avg_pool2d

from underpaint.lab.nets.colour import cholesky, product
from underpaint.lab.nets.statistics import mean_and_covariance

# From linear sRGB to XYZ, divided by the white of D65.
XYZ = ((0.43395, 0.37621, 0.18984), (0.21267, 0.71516, 0.07217), (0.01776, 0.10947, 0.87277))
OPPONENTS = ((0.0, 1.16, 0.0), (5.0, -5.0, 0.0), (0.0, 2.0, -2.0))
LUMA = ((0.299, 0.587, 0.114),)
LEAST_GAIN, MOST_GAIN = 0.6, 2.5


def _mix(matrix: tuple[tuple[float, ...], ...], pixels: Tensor) -> Tensor:
    return (pixels.new_tensor(matrix)[..., None, None] * pixels[:, None]).sum(2)


def lab(pixels: Tensor) -> Tensor:
    """CIELAB / 100, up to a constant."""
    x = pixels.float()
    curved = ((x.clamp_min(0.04045) + 0.055) / 1.055) ** 2.4
    xyz = _mix(XYZ, torch.where(x < 0.04045, x / 12.92, curved))
    roots = torch.where(xyz < 0.008856, 7.787 * xyz + 4 / 29, xyz.clamp_min(0.008856) ** (1 / 3))
    return _mix(OPPONENTS, roots)


def lab_moments(pixels: Tensor) -> Tensor:
    """(N, 12): the mean of `lab`, and a root of its covariance."""
    mean, covariance = mean_and_covariance(lab(pixels[..., ::2, ::2]))
    return torch.cat([mean, cholesky(covariance, floor=1e-4).flatten(1)], 1)


def colour_loss(generated: Tensor, target: Tensor) -> Tensor:
    """The distance to the style's `lab_moments`."""
    return vector_norm(lab_moments(generated) - target, dim=1).mean()


def edge_loss(generated: Tensor, content: Tensor) -> Tensor:
    """One minus the correlation of the gradients of luma, at two scales."""
    lumas, losses = torch.cat([_mix(LUMA, x.float()) for x in (generated, content)], 1), []
    for x in (lumas, avg_pool2d(lumas, 4)):
        ours, theirs = torch.cat([x.diff(dim=axis).flatten(2) for axis in (2, 3)], 2).unbind(1)
        losses.append(1 - torch.cosine_similarity(ours, theirs, eps=1e-3).mean())
    return torch.stack(losses).mean()


def gain_loss(maps: Tensor) -> Tensor:
    """A penalty on colour maps (N, h, w, 3, 4) whose gain brings out noise, or loses detail."""
    matrix = maps[..., :3]
    light = product(maps.new_tensor(LUMA), matrix)
    steep = (vector_norm(light, dim=(3, 4)) * 3**0.5 - MOST_GAIN).relu()
    gaudy = (vector_norm(matrix - light, dim=(3, 4)) - MOST_GAIN).relu()
    faint = (LEAST_GAIN - light.sum((3, 4))).relu()
    return (steep.square() + gaudy.square()).add(1).sqrt().mean() - 1 + 8 * faint.square().mean()
