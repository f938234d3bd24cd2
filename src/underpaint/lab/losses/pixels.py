"""Losses on the pixels themselves, RGB in [0, 1] as (N, 3, H, W). Each gives a scalar."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, avg_pool2d, max_pool2d, normalize

from underpaint.lab.losses.photographic import lab
from underpaint.lab.nets.colour import product

SWATCHES = 16


def swatches(pixels: Tensor) -> Tensor:
    """The mean colours of a 16 x 16 grid of cells, as (N, 256, 3)."""
    return adaptive_avg_pool2d(pixels.float(), SWATCHES).flatten(2).mT


def sliced_wasserstein(generated: Tensor, target: Tensor) -> Tensor:
    """The sliced Wasserstein distance of the result's `swatches` to the style's, in RGB."""
    return _sliced(swatches(generated), target)


def lab_sliced_wasserstein(generated: Tensor, target: Tensor) -> Tensor:
    """`sliced_wasserstein` in CIELAB, where dark colours count as much as they do to the eye."""
    return _sliced(*(lab(x.mT[..., None])[..., 0].mT for x in (swatches(generated), target)))


def _sliced(a: Tensor, b: Tensor) -> Tensor:
    axes = normalize(torch.randn(3, 32, device=a.device), dim=0)
    ours, theirs = (product(x, axes).sort(1).values for x in (a, b))
    return (ours - theirs).abs().mean()


def range_loss(generated: Tensor) -> Tensor:
    """The mean square of what lies outside [0, 1]."""
    return (generated - generated.clamp(0, 1)).square().mean()


def structure_loss(generated: Tensor, content: Tensor) -> Tensor:
    """One minus SSIM's structure term on lightness: edges must stay, flat areas may be painted."""
    a, b = generated.float().mean(1), content.mean(1)
    local = avg_pool2d(torch.stack([a, b, a * a, b * b, a * b], 1), 8, stride=4)
    mean_a, mean_b, aa, bb, ab = local.unbind(1)
    variances = (aa - mean_a.square()).clamp_min(0) * (bb - mean_b.square()).clamp_min(0)
    return 1 - ((ab - mean_a * mean_b + 5e-4) / ((variances + 1e-10).sqrt() + 5e-4)).mean()


def light_loss(generated: Tensor, content: Tensor) -> Tensor:
    """One minus the correlation of broad lightness: a white wall stays among the light parts."""
    maps = (avg_pool2d(x.float().mean(1), 16, stride=8).flatten(1) for x in (generated, content))
    ours, theirs = (normalize(x - x.mean(1, keepdim=True), eps=0.2) for x in maps)
    return 1 - (ours * theirs).sum(1).mean()


def halo_loss(generated: Tensor, content: Tensor) -> Tensor:
    """Broad changes of colour where the photo has none: halos and blotches, but not strokes."""
    ours, theirs = (avg_pool2d(x.float(), 16, stride=8) for x in (generated, content))
    total = ours.new_zeros(())
    for axis in (2, 3):
        calm = (-theirs.diff(dim=axis).abs().mean(1, keepdim=True) / 0.03).exp()
        total = total + (calm * ours.diff(dim=axis).abs()).mean()
    return total


def glow_loss(generated: Tensor, content: Tensor) -> Tensor:
    """Changes of colour towards an outline, between two places that are alike in the photo."""
    ours, theirs = (avg_pool2d(x.float(), 8, stride=4) for x in (generated, content))
    spread = max_pool2d(theirs, 5, 1, 2) + max_pool2d(-theirs, 5, 1, 2)
    outline, total = (spread.mean(1, keepdim=True) / 0.15).clamp_max(1), ours.new_zeros(())
    for axis in (2, 3):
        count = ours.shape[axis] - 5  # pairs are 20 pixels apart
        painted, true, beside = (
            (x.narrow(axis, 5, count) - x.narrow(axis, 0, count)).abs().mean(1)
            for x in (ours, theirs, outline)
        )
        total = total + ((-true / 0.04).exp() * beside * painted).mean()
    return total


def lattice_loss(generated: Tensor, cell: int = 8) -> Tensor:
    """How much edges depend on their position within a cell of pixels, which shows as a grid."""
    total = generated.new_zeros((), dtype=torch.float32)
    for rows in (grey := generated.float().mean(1), grey.mT):
        steps = rows.diff()[..., cell // 2 : 1 - cell // 2].unflatten(2, (-1, cell))
        steps = steps / (steps.abs().mean(3, keepdim=True) + 0.005)  # faint marks count too
        for profile in (steps, steps.abs()):
            total = total + profile.mean((1, 2)).std(1).mean()
    return total


def grain_loss(carrier: Tensor, cover: Tensor) -> Tensor:
    """The squared change, weighed by how smooth the cover is there: texture masks a signal."""
    light = cover.detach().mean(1, keepdim=True)
    rough = (avg_pool2d(light.square(), 8) - avg_pool2d(light, 8).square()).clamp_min(0).sqrt()
    change = (carrier - cover).square().mean(1, keepdim=True)
    return (avg_pool2d(change, 8) / (1 + rough / 0.02)).mean()
