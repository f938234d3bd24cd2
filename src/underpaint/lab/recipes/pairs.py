"""What every recipe that pairs a photo with a style has in common: data, VGG and CCPL."""

import zlib
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from underpaint.errors import UnderpaintError
from underpaint.lab.data import Pictures, Pool, to_tensor
from underpaint.lab.losses.ccpl import CCPL
from underpaint.lab.losses.perceptual import content_loss, style_loss
from underpaint.lab.nets.statistics import average, deviation, gram, mean_and_covariance
from underpaint.lab.nets.vgg import STYLE_LAYERS, VGG, Depth, Features, width
from underpaint.lab.recipes.base import Batch, Objective, Recipe, Settings

CONTENT, STYLE, PAIRING = range(3)  # separate streams of random numbers


@dataclass(frozen=True)
class PairSettings(Settings):
    crop: int = 128
    """The side of a content crop, a multiple of 16."""
    content_sides: tuple[int, int] = (160, 320)
    """Photos are scaled to a short side in this range before cropping."""
    style_crop: int = 256
    style_sides: tuple[int, int] = (256, 448)
    style_pool: int = 320
    """How many analysed style crops are in use at a time; each takes about 1 MB."""
    style_reuse: int = 20
    """How many samples each style crop serves, on average."""
    content_pool: int = 128
    """How many analysed content crops are in use at a time; each takes 2 MB at 128 px."""
    content_reuse: int = 6
    vgg: Depth = "vgg16"
    pretrained: bool = True
    """Fetch ImageNet weights for VGG. Random ones serve only for tests."""
    ccpl_layers: int = 3
    """How many of VGG's layers CCPL is applied on, from the deepest; 0 turns it off."""
    anchors: int = 8
    """Places that CCPL draws in each layer; each gives eight difference vectors."""
    temperature: float = 0.07

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.crop % 16 or self.style_crop % 16 or min(self.crop, self.style_crop) < 32:
            raise UnderpaintError("crop and style-crop must be multiples of 16, from 32 up")
        if not 0 <= self.ccpl_layers <= len(self.layers):
            raise UnderpaintError(f"ccpl-layers must be from 0 to {len(self.layers)}")
        if self.anchors < 1 or not self.temperature > 0:
            raise UnderpaintError("anchors must be at least 1, and temperature above 0")

    @property
    def layers(self) -> tuple[str, ...]:
        """Where losses are taken: style at all, content at the last."""
        return STYLE_LAYERS


class PairObjective(Objective):
    """The CCPL paper's losses for some `network`. `units` scale VGG's channels to a mean of 1."""

    def __init__(self, settings: PairSettings, network: nn.Module, vgg: VGG) -> None:
        super().__init__()
        self.layers, self.widths = settings.layers, [width(layer) for layer in settings.layers]
        self.network, self.vgg = network, vgg
        self.vgg.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.compared = self.layers[-max(settings.ccpl_layers, 1) :]
        widths, used = [width(layer) for layer in self.compared], range(settings.ccpl_layers)
        self.ccpl = CCPL(widths, settings.anchors, settings.temperature, used)
        self.units = nn.Buffer(torch.ones(sum(self.widths)))

    @abstractmethod
    def stylize(self, batch: Batch) -> Tensor:
        """The results for a batch, not yet clamped."""

    def analyse_content(self, pixels: Tensor) -> Batch:
        """All that a batch holds of one photo."""
        features = self.vgg(pixels, self.layers[-1])
        return {"content": pixels} | {f"content_{name}": features[name] for name in self.compared}

    @abstractmethod
    def analyse_style(self, pixels: Tensor) -> Batch:
        """All that a batch holds of one style; `targets` at least."""

    def targets(self, features: Features) -> Batch:
        found: Batch = {}
        for name in self.layers:
            moments, matrix = _statistics(features[name])
            found |= {f"moments_{name}": moments, f"gram_{name}": matrix.bfloat16()}
        return found

    def compare(
        self, result: Tensor, batch: Batch, gram_loss: Callable[[Tensor, Tensor], Tensor]
    ) -> dict[str, Tensor]:
        """Unweighted losses. `style` and `gram` have one value for each sample."""
        ours, units = self.vgg(result, self.layers[-1]), self.units.split(self.widths)
        styles, grams = [], []
        for name, unit in zip(self.layers, units, strict=True):
            moments, matrix = _statistics(ours[name])
            styles.append(style_loss(moments / unit, batch[f"moments_{name}"] / unit))
            grams.append(gram_loss(matrix, batch[f"gram_{name}"]))
        generated = [ours[name] for name in self.compared]
        content = [batch[f"content_{name}"] for name in self.compared]
        unit = units[-1][:, None, None]
        return {
            "content": content_loss(generated[-1] / unit, content[-1] / unit).mean(),
            "style": torch.stack(styles).sum(0),
            "gram": torch.stack(grams).mean(0),
            "ccpl": self.ccpl(generated, content),
        } | self.own_losses(ours, batch)

    def own_losses(self, features: Features, batch: Batch) -> dict[str, Tensor]:
        """Any others that are taken on the result's features."""
        return {}


def _statistics(features: Tensor) -> tuple[Tensor, Tensor]:
    mean, covariance = mean_and_covariance(features)
    return torch.stack([mean, deviation(covariance)], 1), gram(mean, covariance)


class PairRecipe(Recipe):
    settings: PairSettings

    def __init__(self, settings: PairSettings, objective: PairObjective) -> None:
        super().__init__()
        self.settings, self.objective = settings, objective
        self._styles = Pool(
            lambda n: objective.analyse_style(self._painting(n)),
            settings.style_pool,
            settings.style_reuse,
        )
        self._contents = Pool(
            lambda n: objective.analyse_content(self._photo(n)),
            settings.content_pool,
            settings.content_reuse,
        )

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

    def batch(self, samples: range) -> Batch:
        pairs = [self._pair(n, self._rng(PAIRING, n)) for n in samples]
        batch = {key: torch.cat([pair[key] for pair in pairs]) for key in pairs[0]}
        return batch | {"content": batch["content"].contiguous(memory_format=torch.channels_last)}

    def sheet(self) -> Tensor:
        objective, rows = self.objective, []
        for i in range(6):
            photo, style = self._photo(i, self.settings.style_crop), self._painting(i)
            pair = objective.analyse_content(photo) | objective.analyse_style(style)
            rows.append(torch.cat([photo, style, objective.stylize(pair)]))
        return torch.stack(rows, 1)

    def _pair(self, number: int, rng: np.random.Generator) -> Batch:
        return self._styles.draw(number, rng) | self._contents.draw(number, rng)

    def _prepare_units(self, count: int) -> None:
        objective = self.objective
        if self.settings.pretrained:
            objective.vgg.load_imagenet()
        units = self._activations(count)
        objective.units.copy_(torch.cat([units[name] for name in objective.layers]))

    def _activations(self, count: int) -> Features:
        """The mean of each of VGG's channels on photos, floored so that none is nearly 0."""
        vgg = self.objective.vgg
        photos = [list(map(average, vgg(self._photo(i)).values())) for i in range(count)]
        means = (torch.cat(layer).mean(0) for layer in zip(*photos, strict=True))
        return {name: m.clamp_min(m.mean() / 4) for name, m in zip(vgg.layers, means, strict=True)}

    def _rng(self, stream: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, stream, number])

    def _photo(self, number: int, side: int | None = None) -> Tensor:
        picture = self._content_picture(self._rng(CONTENT, number), side or self.settings.crop)
        return to_tensor([picture], self.objective.units.device)

    def _content_picture(self, rng: np.random.Generator, side: int) -> Image.Image:
        return self.photos.crop(rng, side, self.settings.content_sides)

    def _painting(self, number: int) -> Tensor:
        picture = self._style_picture(self._rng(STYLE, number))
        return to_tensor([picture], self.objective.units.device)

    def _style_picture(self, rng: np.random.Generator) -> Image.Image:
        return self.paintings.crop(rng, self.settings.style_crop, self.settings.style_sides)


def fingerprint(*weights: Tensor) -> str:
    """Of weights as a model folder stores them."""
    data = b"".join(x.detach().half().cpu().numpy().tobytes() for x in weights)
    return f"{zlib.crc32(data):08x}"
