"""The schedule for one style."""

from typing import Any

from underpaint.lab.methods.fixed.recipe import FixedSettings


def fixed_style() -> FixedSettings:
    """A small instance-norm network for the one picture that --style names."""
    crops: dict[str, Any] = {"crop": 96, "style_crop": 192, "style_sides": (256, 256)}
    return FixedSettings(steps=600, batch=4, warmup=20, style_pool=8, width=16, blocks=3, **crops)
