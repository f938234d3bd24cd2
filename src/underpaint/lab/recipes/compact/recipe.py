"""The compact SCTNet's data and exported graphs."""

from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from underpaint.bench.timing import scene
from underpaint.lab.losses.motion import moved, random_motion
from underpaint.lab.nets.compact import CompactSCTNet
from underpaint.lab.nets.hands import IntegerHand
from underpaint.lab.nets.layers import Down
from underpaint.lab.nets.pruning import fitted
from underpaint.lab.nets.steered import PALETTE
from underpaint.lab.nets.vgg import STYLE_LAYERS, measures, width
from underpaint.lab.recipes.base import Batch, Call
from underpaint.lab.recipes.compact.objective import CompactObjective, SmallObjective
from underpaint.lab.recipes.compact.settings import CompactSettings
from underpaint.lab.recipes.graphs import content_calls, floats, style_calls, to_bytes
from underpaint.lab.recipes.pairs import PairRecipe, fingerprint
from underpaint.lab.variety import busyness, cut_out, vary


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
        return calls | content_calls(network.survey, network.paint, code, self._finish, self._grain)

    def facts(self) -> dict[str, Any]:
        return {
            "meter": f"{self.settings.vgg}-{fingerprint(next(self.objective.vgg.parameters()))}",
            "measures": PALETTE + 2 * sum(map(width, STYLE_LAYERS)),
            "stride": self.objective.network.STRIDE,
            "margin": 64,
            "grain": self._grain,
        }

    @property
    def _grain(self) -> bool:
        return False

    def _finish(self, result: Tensor) -> Tensor:
        return to_bytes(result)


class CompactRecipe(SmallRecipe):
    objective: CompactObjective
    settings: CompactSettings

    def __init__(self, settings: CompactSettings) -> None:
        super().__init__(settings, CompactObjective(settings))

    def inherit(self, weights: dict[str, Tensor]) -> None:
        inside = "objective.network."
        own = {name.removeprefix(inside): x for name, x in weights.items() if inside in name}
        self.adopt(self.objective.network, own)
        rest = {name: x for name, x in weights.items() if inside not in name}
        self.load_state_dict(rest | self.objective.network.state_dict(prefix=inside))

    def adopt(self, part: nn.Module, weights: dict[str, Tensor]) -> None:
        part.load_state_dict(fitted(part, weights) if isinstance(part, CompactSCTNet) else weights)
        if self.settings.revive:
            for module in part.modules():
                if isinstance(module, Down):
                    module.revive()

    def batch(self, samples: range) -> Batch:
        """With each photo's next frame, in effect. A still's is only a noisy copy."""
        batch, settings = super().batch(samples), self.settings
        is_still = bool(torch.rand(()) < settings.stills)
        if not is_still:
            batch["noise"].zero_()
        grid = random_motion(settings.crop, *(0, 0) if is_still else (7, settings.motion))
        grid = grid.to(batch["content"].device).expand(len(samples), -1, -1, -1)
        shifted = moved(batch["content"], grid) + batch.pop("jitter")
        shifted = shifted.contiguous(memory_format=torch.channels_last)
        return batch | {"shifted": shifted, "grid": grid, "is_still": is_still}

    def calls(self) -> dict[str, Call]:
        calls, network, rim = super().calls(), self.objective.network, IntegerHand.RIM

        def frame(pixels: Tensor, brush: Tensor) -> Tensor:
            painting = to_bytes(network.paint(pixels, brush, rounding=IntegerHand))
            return painting.flatten(2)[:, rim:-rim, 3 * rim : -3 * rim].unflatten(2, (-1, 3))

        if not network.reaches:
            return calls
        # On the usual example, white noise, one value rounded otherwise would change everything.
        pixels = torch.tensor(scene(96, 80))[None]
        style = calls["measure"].function(pixels, calls["measure"].example["weight"])
        assert isinstance(style, Tensor)
        _, brush = network.survey(floats(pixels), network.describe(style))
        return calls | {"frame": Call(frame, {"pixels": pixels, "brush": brush}, rounds=True)}

    @property
    def _grain(self) -> bool:
        return self.objective.network.grain is not None

    def _pair(self, number: int, rng: np.random.Generator) -> Batch:
        pair, side = super()._pair(number, rng), self.settings.crop
        noise, jitter = rng.uniform(-1, 1, (1, side, side)), rng.normal(0, 0.008, (3, side, side))
        drawn = {"noise": noise, "jitter": jitter}
        return pair | {name: pair["content"].new_tensor(x[None]) for name, x in drawn.items()}

    def _content_picture(self, rng: np.random.Generator, side: int) -> Image.Image:
        photo = super()._content_picture(rng, side)
        return cut_out(photo, rng) if rng.random() < self.settings.backdrops else photo

    def _style_picture(self, rng: np.random.Generator) -> Image.Image:
        crop = super()._style_picture
        return vary(max(crop(rng), crop(rng), key=busyness), rng)
