"""The stages that made the shipped photo model."""

from dataclasses import replace
from typing import Any

from underpaint.lab.methods.photo.recipe import PhotoSettings, PhotoWeights


def photo_1() -> PhotoSettings:
    """The shipped photo model's first stage. Give it photos as styles."""
    return PhotoSettings(
        steps=2600,
        batch=4,
        warmup=40,
        decay=0.8,
        muon_rate=0.004,
        adam_rate=7e-4,
        hidden=128,
        colour_match=0.9,
        content_sides=(144, 300),
        content_reuse=4,
        style_crop=192,
        style_sides=(192, 280),
        style_pool=256,
        style_reuse=8,
    )


def photo_2() -> PhotoSettings:
    """Its second, from the first: all of the reference's colour."""
    weights = PhotoWeights(colour=620, gain=3, range=800, edges=120)
    rates: dict[str, Any] = {"muon_rate": 0.002, "adam_rate": 4e-4, "warmup": 10}
    return replace(photo_1(), steps=700, seed=1, rounds=2, weights=weights, **rates)
