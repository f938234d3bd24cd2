"""The compact SCTNet's data, sample sheet and exported graphs."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from underpaint.lab.data import Pictures, Pool, to_tensor
from underpaint.lab.losses.pixels import swatches
from underpaint.lab.nets.statistics import average, gram, mean_and_covariance
from underpaint.lab.nets.vgg import measures
from underpaint.lab.recipes.base import Batch, Call, Objective, Recipe
from underpaint.lab.recipes.compact.objective import CCPL_LAYERS, CompactObjective
from underpaint.lab.recipes.compact.settings import CompactSettings
from underpaint.lab.variety import busyness, vary

CONTENT, STYLE, PAIRING = range(3)  # separate streams of random numbers


class CompactRecipe(Recipe):
    settings: CompactSettings

    def __init__(self, settings: CompactSettings) -> None:
        super().__init__()
        self.settings, self.objective = settings, CompactObjective(settings)
        self._styles = Pool(self._analyse_style, settings.style_pool, settings.style_reuse)
        self._contents = Pool(self._analyse_content, settings.content_pool, settings.content_reuse)

    @property
    def objectives(self) -> list[Objective]:
        return [self.objective]

    @property
    def skipped(self) -> set[Path]:
        return self.photos.skipped | self.paintings.skipped

    @property
    def parts(self) -> dict[str, nn.Module]:
        return {"network": self.objective.network, "vgg": self.objective.vgg}

    def open(self, content: Path, style: Path) -> None:
        self.photos = Pictures(content, self.settings.content_sides[1])
        self.paintings = Pictures(style, self.settings.style_sides[1])

    def prepare(self) -> None:
        objective, count = self.objective, min(self.settings.style_pool, 192)
        if self.settings.pretrained:
            objective.vgg.load_imagenet()
        photos = [list(map(average, objective.vgg(self._photo(i)).values())) for i in range(count)]
        means = [torch.cat(layer).mean(0) for layer in zip(*photos, strict=True)]
        objective.units.copy_(torch.cat([m.clamp_min(m.mean() / 4) for m in means]))
        objective.network.calibrate(
            torch.cat([self._styles.item(i)["measures"] for i in range(count)])
        )

    def batch(self, samples: range) -> Batch:
        rngs = {n: self._rng(PAIRING, n) for n in samples}
        pairs = [self._styles.draw(n, rng) | self._contents.draw(n, rng) for n, rng in rngs.items()]
        batch = {key: torch.cat([pair[key] for pair in pairs]) for key in pairs[0]}
        content = batch["content"].contiguous(memory_format=torch.channels_last)
        # The next frame of a video, in effect: moved by up to 7 pixels, with fresh noise.
        dy, dx = torch.randint(8, (2,)).tolist()
        shifted = pad(content, (dx, 0, dy, 0), mode="reflect")[..., : -dy or None, : -dx or None]
        shifted = torch.randn(content.shape, device=content.device) * 0.008 + shifted
        shifted = shifted.contiguous(memory_format=torch.channels_last)
        inner = torch.arange(self.settings.crop - 8, device=content.device)
        back = (inner[:, None] + dy) * self.settings.crop + inner + dx
        return batch | {"content": content, "shifted": shifted, "back": back}

    def sheet(self) -> Tensor:
        side, rows = self.settings.style_crop, []
        for i in range(6):
            photo, style = self._photo(i, side), self._painting(i)
            painting, _ = self.objective.stylize(photo, self._analyse_style(i)["measures"])
            rows.append(torch.cat([photo, style, painting]))
        return torch.stack(rows, 1)

    def calls(self) -> dict[str, Call]:
        network, vgg = self.objective.network, self.objective.vgg

        def measure(pixels: Tensor, weight: Tensor) -> Tensor:
            return measures(_floats(pixels), vgg(_floats(pixels)).values(), weight[:, None] / 255)

        def survey(pixels: Tensor, weight: Tensor, code: Tensor) -> tuple[Tensor, Tensor]:
            painting, brush = network.survey(_floats(pixels), code, weight[:, None] / 255)
            return _bytes(painting), brush

        def paint(pixels: Tensor, brush: Tensor) -> Tensor:
            return _bytes(network.paint(_floats(pixels), brush))

        picture = {"pixels": torch.randint(256, (1, 48, 64, 3), dtype=torch.uint8)}
        weighted = picture | {"weight": torch.randint(256, (1, 48, 64), dtype=torch.uint8)}
        style = measure(**weighted)
        code = network.describe(style)
        return {
            "measure": Call(measure, weighted),
            "describe": Call(network.describe, {"measures": style}),
            "survey": Call(survey, weighted | {"code": code}),
            "paint": Call(paint, picture | {"brush": survey(**weighted, code=code)[1]}),
        }

    def facts(self) -> dict[str, Any]:
        first = next(self.objective.vgg.parameters()).detach().half().numpy().tobytes()
        meter = f"{self.settings.vgg}-{zlib.crc32(first):08x}"
        network = self.objective.network
        return {
            "meter": meter,
            "measures": len(network.typical),
            "stride": network.STRIDE,
            "margin": 64,
        }

    def _rng(self, stream: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, stream, number])

    def _photo(self, number: int, side: int | None = None) -> Tensor:
        rng, settings = self._rng(CONTENT, number), self.settings
        crop = self.photos.crop(rng, side or settings.crop, settings.content_sides)
        return to_tensor([crop], self.objective.units.device)

    def _painting(self, number: int) -> Tensor:
        rng, settings = self._rng(STYLE, number), self.settings
        crops = [
            self.paintings.crop(rng, settings.style_crop, settings.style_sides) for _ in range(2)
        ]
        return to_tensor([vary(max(crops, key=busyness), rng)], self.objective.units.device)

    def _analyse_content(self, number: int) -> dict[str, Tensor]:
        pixels = self._photo(number)
        features = self.objective.vgg(pixels)
        return {"content": pixels} | {f"content_{name}": features[name] for name in CCPL_LAYERS}

    def _analyse_style(self, number: int) -> dict[str, Tensor]:
        pixels = self._painting(number)
        features = self.objective.vgg(pixels)
        grams = {name: gram(*mean_and_covariance(x)).bfloat16() for name, x in features.items()}
        return grams | {
            "measures": measures(pixels, features.values()),
            "swatches": swatches(pixels),
        }


def _floats(pixels: Tensor) -> Tensor:
    return pixels.permute(0, 3, 1, 2) / 255


def _bytes(painting: Tensor) -> Tensor:
    rows = painting.permute(0, 2, 3, 1).flatten(2)  # long rows convert faster than triples
    return (rows * 255).clamp(0, 255).round().byte().unflatten(2, (-1, 3))
