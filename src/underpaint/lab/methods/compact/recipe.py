"""Training the artistic network: the CCPL paper's losses, and those that a small network needs."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from underpaint.lab.data import Batch, Sample, collate
from underpaint.lab.losses import pixels as pixel_losses
from underpaint.lab.losses.equivariance import equivariance_loss, random_motion, warp
from underpaint.lab.losses.perceptual import relaxed_emd
from underpaint.lab.methods.compact.base import ConditionedRecipe
from underpaint.lab.methods.compact.network import CompactSCTNet
from underpaint.lab.methods.compact.quantisation import FakeQuantOps
from underpaint.lab.methods.compact.settings import CompactSettings
from underpaint.lab.nets.vgg import Features
from underpaint.lab.recipe import Losses, weighted

STROKE_LAYER = "relu3_1"  # its cells are about as large as a stroke
MOST_SHIFT = 7  # pixels
SENSOR_NOISE = 0.008


class CompactRecipe(ConditionedRecipe):
    """A step trains either for stills, with grain, or for clips, with motion and quantisation."""

    settings: CompactSettings
    network: CompactSCTNet

    def __init__(self, settings: CompactSettings) -> None:
        parts: dict[str, Any] = {"grain": settings.stills > 0, "quantised": settings.rounding}
        super().__init__(settings, partial(CompactSCTNet, depths=settings.depths, **parts))

    def analyse_style(self, pixels: Tensor) -> Batch:
        features = self.features(pixels)
        vectors = self._stroke_vectors(features)[:, ::3].clone()
        return self.style_entries(pixels, features) | {"stroke_vectors": vectors}

    def batch(self, samples: Sequence[Sample]) -> Batch:
        """Adds the grain's noise, and a made-up next frame. A still's is only a noisy copy."""
        settings, side, pairs = self.settings, self.settings.crop, []
        for rng, pair, _ in samples:
            noise = rng.uniform(-1, 1, (1, 1, side, side))
            jitter = rng.normal(0, SENSOR_NOISE, (1, 3, side, side))
            tensor = pair["content"].new_tensor
            pairs.append(pair | {"noise": tensor(noise), "jitter": tensor(jitter)})
        batch, is_still = collate(pairs), bool(torch.rand(()) < settings.stills)
        if not is_still:
            batch["noise"].zero_()
        grid = random_motion(side, *(0, 0) if is_still else (MOST_SHIFT, settings.motion))
        grid = grid.to(batch["content"].device).expand(len(samples), -1, -1, -1)
        next_frame = warp(batch["content"], grid) + batch.pop("jitter")
        next_frame = next_frame.contiguous(memory_format=torch.channels_last)
        return batch | {"next_frame": next_frame, "grid": grid, "is_still": is_still}

    def stylize(self, batch: Batch) -> Tensor:
        content, code = batch["content"], self.network.describe(batch["statistics"])
        return self.network.survey(content, code, noise=torch.rand_like(content[:, :1]) * 2 - 1)[0]

    def forward(self, batch: Batch) -> Losses:
        network, settings, content = self.network, self.settings, batch["content"]
        noise, quantisation = batch["noise"], None if batch["is_still"] else FakeQuantOps
        code = network.describe(batch["statistics"])
        painting, conditioning = network.survey(content, code, None, noise, quantisation)
        # A painting that chased a fixed copy would grow ever sharper, and end in a checkerboard.
        # Stages without motion are too mild for that, and save the gradient.
        with torch.set_grad_enabled(bool(settings.motion)):
            next_painting = network.paint(batch["next_frame"], conditioning, noise, quantisation)
        features = self.features(painting)
        losses = self.shared_losses(painting, features, batch) | {
            "tones": pixel_losses.lab_sliced_wasserstein(painting, batch["swatches"]),
            "structure": pixel_losses.structure_loss(painting, content),
            "light": pixel_losses.light_loss(painting, content),
            "halo": pixel_losses.halo_loss(painting, content),
            "glow": pixel_losses.glow_loss(painting, content),
            "lattice": pixel_losses.lattice_loss(painting),
            "range": pixel_losses.range_loss(painting),
            "shift": equivariance_loss(painting, next_painting, batch["grid"]),
        }
        if settings.weights.marks or settings.clip_weights.marks:
            losses["marks"] = relaxed_emd(self._stroke_vectors(features), batch["stroke_vectors"])
        if ranges := network.ranges:
            losses["headroom"] = -(ranges() / ranges.INITIAL).log()
        is_clip = bool(settings.stills) and not batch["is_still"]
        return weighted(losses, settings.clip_weights if is_clip else settings.weights)

    def _stroke_vectors(self, features: Features) -> Tensor:
        """The feature vectors that the relaxed EMD compares, as (N, places, C)."""
        x = features[STROKE_LAYER]
        return x.flatten(2).mT * (1 / self.perceptual.unit(STROKE_LAYER)).to(x.dtype)
