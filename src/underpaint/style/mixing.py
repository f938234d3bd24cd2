"""From the styles, weights and masks that a user gives to one mix of styles for each region."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from numbers import Real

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


def read_styles(
    styles: Sequence[Source | Style], style_masks: Sequence[Source | None]
) -> tuple[Style, ...]:
    """Each style within its mask, if any. One style with several masks counts as several."""
    if len(styles) == 1 and style_masks:
        styles = [styles[0]] * len(style_masks)
    if style_masks and len(style_masks) != len(styles):
        raise UnderpaintError(
            f"{len(style_masks)} style masks for {len(styles)} styles: give one each"
        )
    pairs = zip(styles, style_masks or [None] * len(styles), strict=True)
    return tuple(Style.of(style, mask=mask) for style, mask in pairs)


def mixes(
    model: Model, styles: tuple[Style, ...], weights: Sequence[float] | None, masks: int
) -> list[Mix]:
    """One mix; or with several `masks`, one style for each."""
    if not (model.takes_style or styles or weights is not None):
        return [Mix()] * max(masks, 1)
    is_mixable = model.styled.mixable
    shares = _shares(weights, len(styles), masks)
    if masks < 2 <= len(styles) and not is_mixable:
        raise UnderpaintError("this model cannot mix styles; give one, or a mask for each")
    return [Mix((x,), (1,)) for x in styles] if masks > 1 else [Mix(styles, tuple(shares))]


def _shares(weights: Sequence[float] | None, styles: int, masks: int) -> list[float]:
    if not styles:
        raise UnderpaintError("no style was given")
    if masks > 1 and masks != styles:
        raise UnderpaintError(f"{masks} masks for {styles} styles: give one, or one for each style")
    if weights is None:
        weights = [1] * styles
    elif masks > 1:
        raise UnderpaintError("weights mix styles, but here each style has a region of its own")
    if not isinstance(weights, Collection) or not all(isinstance(x, Real) for x in weights):
        raise UnderpaintError(f"weights must be a list of numbers, not {weights!r}")
    if len(weights) != styles:
        raise UnderpaintError(f"{len(weights)} weights for {styles} styles: give one for each")
    if min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise UnderpaintError("weights must be numbers from 0 up, and not all 0")
    return [weight / sum(weights) for weight in weights]
