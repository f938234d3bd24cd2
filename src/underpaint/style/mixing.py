"""From the styles, weights and masks that a user gives to one mix of styles for each region."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.pictures import Source
from underpaint.models.model import Model, Vector
from underpaint.style.style import Style


@dataclass(frozen=True)
class Mix:
    """The styles of one region. A model with one look has none."""

    styles: tuple[Style, ...] = ()
    shares: tuple[float, ...] = ()
    """One for each style. They sum to 1."""

    def code(self, model: Model) -> Vector:
        """The weighted mean of the styles' codes."""
        if not self.styles:
            return np.zeros(1, np.float32)  # such a model's graphs take a code, and ignore it
        codes = np.stack([style.code(model) for style in self.styles])
        return (np.array([self.shares], np.float32) @ codes)[0]


def mixes(
    model: Model,
    styles: Sequence[Source | Style],
    style_masks: Sequence[Source | None],
    weights: Sequence[float] | None,
    masks: int,
) -> list[Mix]:
    """Read the styles, and give one mix; or with several `masks`, one style for each."""
    if not (model.takes_style or styles or style_masks or weights is not None):
        return [Mix()] * max(masks, 1)
    is_mixable = model.styled.mixable
    if len(styles) == 1 and style_masks:
        styles = [styles[0]] * len(style_masks)
    if style_masks and len(style_masks) != len(styles):
        raise UnderpaintError(
            f"{len(style_masks)} style masks for {len(styles)} styles: give one each"
        )
    shares = _shares(weights, len(styles), masks)
    if masks < 2 <= len(styles) and not is_mixable:
        raise UnderpaintError("this model cannot mix styles; give one, or a mask for each")
    pairs = zip(styles, style_masks or [None] * len(styles), strict=True)
    found = tuple(Style.of(style, mask=mask) for style, mask in pairs)
    return [Mix((style,), (1,)) for style in found] if masks > 1 else [Mix(found, tuple(shares))]


def _shares(weights: Sequence[float] | None, styles: int, masks: int) -> list[float]:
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
    return [weight / sum(weights) for weight in weights]
