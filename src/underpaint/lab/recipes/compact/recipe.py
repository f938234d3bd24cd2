"""The compact SCTNet's data and exported graphs."""

from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import pad

from underpaint.lab.nets.steered import PALETTE
from underpaint.lab.nets.vgg import STYLE_LAYERS, measures, width
from underpaint.lab.recipes.base import Batch, Call
from underpaint.lab.recipes.compact.objective import CompactObjective, SmallObjective
from underpaint.lab.recipes.compact.settings import CompactSettings
from underpaint.lab.recipes.graphs import content_calls, style_calls, to_bytes
from underpaint.lab.recipes.pairs import PairRecipe, fingerprint
from underpaint.lab.variety import busyness, vary


class SmallRecipe(PairRecipe):
    """For a compact SCTNet in either mode. Both have one meter, so a saved style serves both."""

    objective: SmallObjective

    def prepare(self) -> None:
        objective, count = self.objective, min(self.settings.style_pool, 192)
        self._prepare_units(count)
        objective.network.calibrate(
            torch.cat([self._styles.item(i)["measures"] for i in range(count)])
        )

    def calls(self) -> dict[str, Call]:
        network, vgg = self.objective.network, self.objective.vgg
        calls, code = style_calls(
            lambda pixels, mask: measures(pixels, vgg(pixels).values(), mask), network.describe
        )
        return calls | content_calls(network.survey, network.paint, code, self._finish)

    def facts(self) -> dict[str, Any]:
        return {
            "meter": f"{self.settings.vgg}-{fingerprint(next(self.objective.vgg.parameters()))}",
            "measures": PALETTE + 2 * sum(map(width, STYLE_LAYERS)),
            "stride": self.objective.network.STRIDE,
            "margin": 64,
        }

    def _finish(self, result: Tensor) -> Tensor:
        return to_bytes(result)


class CompactRecipe(SmallRecipe):
    def __init__(self, settings: CompactSettings) -> None:
        super().__init__(settings, CompactObjective(settings))

    def batch(self, samples: range) -> Batch:
        batch = super().batch(samples)
        content = batch["content"]
        # The next frame of a video, in effect: moved by up to 7 pixels, with fresh noise.
        dy, dx = torch.randint(8, (2,)).tolist()
        shifted = pad(content, (dx, 0, dy, 0), mode="reflect")[..., : -dy or None, : -dx or None]
        shifted = torch.randn(content.shape, device=content.device) * 0.008 + shifted
        shifted = shifted.contiguous(memory_format=torch.channels_last)
        inner = torch.arange(self.settings.crop - 8, device=content.device)
        back = (inner[:, None] + dy) * self.settings.crop + inner + dx
        return batch | {"shifted": shifted, "back": back}

    def _style_picture(self, rng: np.random.Generator) -> Image.Image:
        crop = super()._style_picture
        return vary(max(crop(rng), crop(rng), key=busyness), rng)
