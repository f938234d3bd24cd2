"""The settings, data and losses that the two hiding models share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import torch
from torch import Tensor, nn

from underpaint.errors import UnderpaintError
from underpaint.lab.data import Batch, Data, Sample, Sampling, collate
from underpaint.lab.losses.pixels import grain_loss
from underpaint.lab.methods.hiding.cells import Cells
from underpaint.lab.methods.hiding.channel import Channel
from underpaint.lab.methods.hiding.network import HidingNetwork, to_8_bits
from underpaint.lab.methods.sctnet.decoding import (
    DecodingSettings,
    decoder_optimisers,
    encoder_for,
    prepare_encoder,
)
from underpaint.lab.recipe import SHEET_COLUMNS, Losses, Recipe, trainable

CALIBRATION_PAIRS = 48


@dataclass(frozen=True)
class HidingWeights:
    """The weight of each loss."""

    grain: float = 0.0
    """The squared change to the painting, where that is smooth. Not in the paper."""
    reverse: float = 0.0
    """The mean pixel error of the restored photo. Not in the paper."""
    serial: float = 0.0
    """The same for the painting in a second style. Not in the paper."""


@dataclass(frozen=True)
class HidingSettings(DecodingSettings):
    ccpl_layers: int = 0
    weights: HidingWeights = field(default_factory=HidingWeights)
    local: bool = False
    """The compact hiding networks, for any size. The published ones take only the crop's."""
    channel: Channel = field(default_factory=Channel)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ccpl_layers:
            raise UnderpaintError("these models have no CCPL; ccpl-layers must be 0")

    @property
    def fixed_side(self) -> int:
        """The side of the only squares that the networks take, or 0 if they take any size."""
        return 0 if self.local else self.crop

    @property
    def sampling(self) -> Sampling:
        return replace(super().sampling, second_style=True)


def decoding_fields(first: DecodingSettings, **changes: Any) -> dict[str, Any]:
    """An AdaIN stage's data, schedule and decoder, as arguments for a hiding stage's settings."""
    return {field.name: getattr(first, field.name) for field in fields(DecodingSettings)} | changes


class HidingRecipe(Recipe):
    """A batch holds the photo, its VGG `feature`, and the codes of two styles."""

    settings: HidingSettings
    network: HidingNetwork

    def __init__(self, settings: HidingSettings, network: HidingNetwork) -> None:
        super().__init__()
        self.settings, self.network = settings, network
        self.vgg = encoder_for(network, settings)

    @property
    def parts(self) -> dict[str, nn.Module]:
        return {"network": self.network, "vgg": self.vgg.up_to(self.network.layer)}

    def prepare(self, data: Data) -> None:
        prepare_encoder(self.vgg, self.settings, data)
        self.calibrate(data)

    def calibrate(self, data: Data) -> None:
        """Set the weights that follow from VGG and the decoder."""
        if whitenings := [m for m in self.modules() if isinstance(m, Cells)]:
            batch = self._examples(data, CALIBRATION_PAIRS, self.settings.crop)
            covers = to_8_bits(self.paint(batch)[0])
            for cells in whitenings:
                cells.calibrate(covers)

    def optimisers(self) -> list[torch.optim.Optimizer]:
        return decoder_optimisers(self.network, trainable(self), self.settings)

    def encode(self, pixels: Tensor) -> Tensor:
        """The feature (N, C, h, w) that AdaIN transforms, and that is hidden."""
        return self.vgg(pixels, self.network.layer)[self.network.layer]

    def analyse_content(self, pixels: Tensor) -> Batch:
        return {"content": pixels, "feature": self.encode(pixels)}

    def analyse_style(self, pixels: Tensor) -> Batch:
        return {"code": self.network.describe({self.network.layer: self.encode(pixels)})}

    def batch(self, samples: Sequence[Sample]) -> Batch:
        return collate([pair | {"next_code": second["code"]} for _, pair, second in samples])

    def paint(self, batch: Batch, code: str = "code") -> tuple[Tensor, Tensor]:
        """The plain painting in the style under that key, and its conditioning."""
        return self.network.survey({self.network.layer: batch["feature"]}, batch[code])

    def stylize(self, batch: Batch) -> Tensor:
        painting, conditioning = self.paint(batch)
        return self.network.hide(batch["feature"], to_8_bits(painting), conditioning)

    def pixel_losses(
        self, batch: Batch, cover: Tensor, carrier: Tensor, feature: Tensor, found: Tensor
    ) -> Losses:
        """Losses on what users see, which bring a short run much further than those on features."""
        network, weights, losses = self.network, self.settings.weights, {}
        if weights.grain:
            losses["grain"] = grain_loss(carrier, cover)
        if weights.reverse:
            losses["reverse"] = (network.restorer(feature) - batch["content"]).abs()
        if weights.serial:
            with torch.no_grad():
                expected = self.paint(batch, "next_code")[0]
            restyled = network.repaint(feature, found, batch["next_code"])[0]
            losses["serial"] = (restyled - expected).abs()
        return losses

    def sheet(self, data: Data) -> Tensor:
        """Photos, carriers and restored photos; then a second style from the carrier and direct."""
        network, settings = self.network, self.settings
        batch = self._examples(data, SHEET_COLUMNS, settings.fixed_side or settings.style_crop)
        batch["next_code"] = batch["code"].roll(1, 0)
        network.eval()
        carrier = to_8_bits(self.stylize(batch))
        _, found, feature = network.read(carrier)
        serial = network.repaint(feature, found, batch["next_code"])[0]
        rows = carrier, network.restorer(feature), serial, self.paint(batch, "next_code")[0]
        network.train()
        return torch.stack([batch["content"], *rows])

    def _examples(self, data: Data, count: int, side: int) -> Batch:
        crops = range(min(count, 2 * self.settings.style_pool + 4))
        photos = torch.cat([data.content(i, side) for i in crops])
        styles = torch.cat([data.style(i) for i in crops])
        return self.analyse_content(photos) | self.analyse_style(styles)
