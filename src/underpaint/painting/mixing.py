"""From the styles that a user gives to the codes that the network paints with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.pictures import Source
from underpaint.painting.styles import Style
from underpaint.runtime.model import Model, Vector


@dataclass(frozen=True)
class Mix:
    """Analysed styles. Each row of `shares` is a region's."""

    styles: list[Style]
    shares: Vector

    def codes(self, model: Model) -> list[Vector]:
        """One for each region."""
        if not self.styles:
            return [np.zeros(1, np.float32)] * len(self.shares)
        return list(self.shares @ np.stack([style.code(model) for style in self.styles]))


def mix(
    model: Model,
    styles: Sequence[Source | Style],
    parts: Sequence[Source | None],
    weights: Sequence[float] | None,
    masks: int,
) -> Mix:
    """For all the picture, or for each of several `masks`. `parts` mask the styles."""
    if not styles and not model.card.measures:
        return Mix([], np.zeros((max(masks, 1), 0), np.float32))
    if len(styles) == 1 and parts:
        styles = [styles[0]] * len(parts)
    if parts and len(parts) != len(styles):
        raise UnderpaintError(f"{len(parts)} style masks for {len(styles)} styles: give one each")
    shares = _shares(weights, len(styles), masks)
    if masks < 2 <= len(styles) and not model.card.mixable:
        raise UnderpaintError("this model cannot mix styles; give one, or a mask for each")
    pairs = zip(styles, parts or [None] * len(styles), strict=True)
    found = [Style.of(style, model, part) for style, part in pairs]
    return Mix(found, np.eye(masks, dtype=np.float32) if masks > 1 else shares[None])


def _shares(weights: Sequence[float] | None, styles: int, masks: int) -> Any:
    if not styles:
        raise UnderpaintError("no style was given")
    if masks > 1 and masks != styles:
        raise UnderpaintError(f"{masks} masks for {styles} styles: give one, or one for each style")
    if weights is None:
        weights = [1] * styles
    elif masks > 1:
        raise UnderpaintError("weights mix styles, but here each style has a region of its own")
    if len(weights) != styles:
        raise UnderpaintError(f"{len(weights)} weights for {styles} styles: give one for each")
    if min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise UnderpaintError("weights must be numbers from 0 up, and not all 0")
    return (np.array(weights) / sum(weights)).astype(np.float32)
