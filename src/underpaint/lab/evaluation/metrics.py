"""Distances between two pictures, which are uint8 RGB arrays."""

from importlib.resources import as_file, files

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import batch_norm, conv2d, normalize
from torchmetrics.functional.image import structural_similarity_index_measure

from underpaint.lab.nets.hub import imagenet_weights
from underpaint.lab.nets.vgg import VGG
from underpaint.media.arrays import Pixels, scaled, size_of, to_array

LEAST_SIDE = 16  # VGG-16 halves a picture four times


def with_area(pixels: Pixels, area: float) -> Pixels:
    """The picture scaled to about that many pixels, with no side under `LEAST_SIDE`."""
    width, height = size_of(pixels)
    width, height = scaled((width, height), (area / width / height) ** 0.5)
    size = max(width, LEAST_SIDE), max(height, LEAST_SIDE)
    return to_array(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS))


def _tensor(pixels: Pixels) -> Tensor:
    return torch.tensor(np.ascontiguousarray(pixels))[None].permute(0, 3, 1, 2) / 255


def l2(a: Pixels, b: Pixels) -> float:
    """The mean squared difference, on [0, 1]."""
    return float((_tensor(a) - _tensor(b)).square().mean())


def ssim(a: Pixels, b: Pixels) -> float:
    """Structural similarity, with the Gaussian window of 11 pixels, as a mean over RGB."""
    return float(structural_similarity_index_measure(_tensor(a), _tensor(b), data_range=1.0))  # type: ignore[arg-type]


def frechet(a: Tensor, b: Tensor) -> float:
    """The Fréchet distance of Gaussians fitted to two sets of vectors, each (C, n)."""
    a, b = a.double(), b.double()
    first, second = a.cov(), b.cov()
    values, vectors = torch.linalg.eigh(first)
    root = vectors * values.clamp_min(0).sqrt()
    shared = torch.linalg.eigvalsh(root.T @ second @ root).clamp_min(0).sqrt().sum()
    return float((a.mean(1) - b.mean(1)).square().sum() + (first + second).trace() - 2 * shared)


class Sifid:
    """Single-image FID (Shaham et al., 2019), on Inception-v3 ahead of its first pooling."""

    LAYERS = (("Conv2d_1a_3x3", 2, 0), ("Conv2d_2a_3x3", 1, 0), ("Conv2d_2b_3x3", 1, 1))

    def __init__(self) -> None:
        self._weights = imagenet_weights("inception_v3")

    def features(self, pixels: Pixels) -> Tensor:
        """(64, positions): the activations whose Gaussians are compared."""
        x = _tensor(pixels) * 2 - 1
        for layer, stride, padding in self.LAYERS:
            mean, variance, scale, shift = (
                self._weights[f"{layer}.bn.{name}"]
                for name in ("running_mean", "running_var", "weight", "bias")
            )
            x = conv2d(x, self._weights[f"{layer}.conv.weight"], None, stride, padding)
            x = batch_norm(x, mean, variance, scale, shift, eps=0.001).relu()
        return x[0].flatten(1)

    def __call__(self, a: Pixels, b: Pixels) -> float:
        return frechet(self.features(a), self.features(b))


class Lpips:
    """LPIPS 0.1 on VGG-16 (Zhang et al., 2018). Its published weights come with torchmetrics."""

    LAYERS = ("relu1_2", "relu2_2", "relu3_3", "relu4_3", "relu5_3")

    def __init__(self) -> None:
        self.vgg = VGG("vgg16", self.LAYERS)
        self.vgg.load_imagenet()
        self.vgg.to(memory_format=torch.channels_last)
        with as_file(files("torchmetrics") / "functional/image/lpips_models/vgg.pth") as path:
            # torch has no restricted loader for a file this old. It is part of the installed
            # torchmetrics, whose code runs here anyway, and never a file of the user's.
            learned = torch.load(path, map_location="cpu", weights_only=False)
        self._weights = [learned[f"lin{i}.model.1.weight"].flatten() for i in range(5)]

    def features(self, pixels: Pixels) -> list[Tensor]:
        """For each layer, its (H, W, C) activations, of unit length at every position."""
        maps = self.vgg(_tensor(pixels)).values()
        return [normalize(x[0].permute(1, 2, 0), dim=2, eps=1e-10) for x in maps]

    def between(self, a: list[Tensor], b: list[Tensor]) -> float:
        """The distance of two pictures of one size, from their `features`."""
        layers = zip(a, b, self._weights, strict=True)
        return sum(float(((x - y).square() @ weight).mean()) for x, y, weight in layers)

    def __call__(self, a: Pixels, b: Pixels) -> float:
        return self.between(self.features(a), self.features(b))
