"""What the two models' recipes share: data, the compact presets' losses, and the graphs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from underpaint.errors import UnderpaintError
from underpaint.lab.losses.pixels import grain_loss
from underpaint.lab.nets.hiding.base import Reversing, stored
from underpaint.lab.nets.hiding.cells import Cells
from underpaint.lab.recipes.base import Batch, Call
from underpaint.lab.recipes.decoding import DecodingObjective, DecodingRecipe, DecodingSettings
from underpaint.lab.recipes.graphs import hiding_calls
from underpaint.lab.recipes.hiding.channel import Channel
from underpaint.lab.recipes.pairs import fingerprint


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


class HidingObjective(DecodingObjective):
    network: Reversing
    settings: HidingSettings

    def analyse_content(self, pixels: Tensor) -> Batch:
        layer = self.network.layer
        return {"content": pixels, "feature": self.vgg(pixels, layer)[layer]}

    def analyse_style(self, pixels: Tensor) -> Batch:
        return {"code": self.network.describe(self.vgg(pixels, self.network.layer))}

    def survey(self, batch: Batch, code: str = "code") -> tuple[Tensor, Tensor]:
        return self.network.survey({self.network.layer: batch["feature"]}, batch[code])

    def stylize(self, batch: Batch) -> Tensor:
        painting, brush = self.survey(batch)
        return self.network.hide(batch["feature"], stored(painting), brush)

    def read(self, received: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The inverter's estimate, what the decrypter found, and the feature that they give."""
        found = self.network.decrypt(received, estimate := self.network.invert(received))
        return estimate, found, self.network.recover(estimate, found)

    def ends(
        self, batch: Batch, cover: Tensor, carrier: Tensor, feature: Tensor, found: Tensor
    ) -> dict[str, Tensor]:
        """Losses on what users see, which bring a short run much further than those on features."""
        network, weights, losses = self.network, self.settings.weights, {}
        if weights.grain:
            losses["grain"] = grain_loss(carrier, cover)
        if weights.reverse:
            losses["reverse"] = (network.restorer(feature) - batch["content"]).abs()
        if weights.serial:
            with torch.no_grad():
                expected = self.survey(batch, "next_code")[0]
            losses["serial"] = (
                network.repaint(feature, found, batch["next_code"])[0] - expected
            ).abs()
        return losses


class HidingRecipe(DecodingRecipe):
    objective: HidingObjective
    settings: HidingSettings

    @property
    def parts(self) -> dict[str, nn.Module]:
        network = self.objective.network
        return {"network": network, "vgg": self.objective.vgg.up_to(network.layer)}

    def prepare(self) -> None:
        super().prepare()
        self._begin_hiding()

    def inherit(self, weights: dict[str, Tensor]) -> None:
        """From a first stage, its decoder; from a run of the same model, everything."""
        super().inherit(weights)
        self._begin_hiding()
        own = self.state_dict()
        self.load_state_dict({k: x for k, x in weights.items() if k in own}, strict=False)

    def _begin_hiding(self) -> None:
        """Set what follows from the decoder and VGG."""
        if cells := [m for m in self.modules() if isinstance(m, Cells)]:
            covers = stored(self.objective.survey(self._examples(48, self.settings.crop))[0])
            for one in cells:
                one.calibrate(covers)

    def _examples(self, count: int, side: int) -> Batch:
        objective, count = self.objective, min(count, 2 * self.settings.style_pool + 4)
        photos = torch.cat([self._photo(i, side) for i in range(count)])
        styles = torch.cat([self._painting(i) for i in range(count)])
        return objective.analyse_content(photos) | objective.analyse_style(styles)

    def _pair(self, number: int, rng: np.random.Generator) -> Batch:
        return super()._pair(number, rng) | {"next_code": self._styles.draw(number, rng)["code"]}

    def sheet(self) -> Tensor:
        """Photos, carriers and restored photos; then a second style from the carrier and direct."""
        objective, network, settings = self.objective, self.objective.network, self.settings
        batch = self._examples(6, settings.style_crop if settings.local else settings.crop)
        batch["next_code"] = batch["code"].roll(1, 0)
        network.eval()
        carrier = stored(objective.stylize(batch))
        _, found, feature = objective.read(carrier)
        serial = network.repaint(feature, found, batch["next_code"])[0]
        rows = carrier, network.restorer(feature), serial, objective.survey(batch, "next_code")[0]
        network.train()
        return torch.stack([batch["content"], *rows])

    def calls(self) -> dict[str, Call]:
        network, calls = self.objective.network, super().calls()
        code = calls["survey"].example["code"]
        return calls | hiding_calls(
            network, lambda x: self.encode(x)[network.layer], code, self._side
        )

    def facts(self) -> dict[str, Any]:
        network, channel = self.objective.network, self.settings.channel
        return super().facts() | {
            "margin": 16 * network.cell,
            "key": fingerprint(*network.parameters()),
            "side": self._side,
            "sturdy": bool(channel.noise or channel.jpeg),
        }

    @property
    def _side(self) -> int:
        return 0 if self.settings.local else self.settings.crop
