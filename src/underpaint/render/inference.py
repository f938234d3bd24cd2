"""Running the network on pictures of any size: one survey, then tiles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from underpaint.media.arrays import Pixels, resize, size_of, to_eight_bits
from underpaint.models.model import Model, Vector
from underpaint.render import sampling, tiles
from underpaint.render.grain import grain
from underpaint.render.renderer import Canvas, Inference, Region


def infer_still(model: Model, canvas: Canvas, region: Region) -> Inference:
    """The network's output for a still's view, with the statistics of one region."""
    pixels, weight, is_view = _surveyed(canvas, region)
    assert region.code is not None
    output, conditioning = model.survey(pixels, weight, region.code, grain(pixels))
    if not is_view:  # the survey's own output is of something else
        output = paint_still(model, canvas.view, conditioning)
    return Inference(output, conditioning)


def survey_frame(model: Model, canvas: Canvas, region: Region) -> Vector:
    """The conditioning that a frame would have by itself."""
    pixels, weight, _ = _surveyed(canvas, region)
    assert region.code is not None
    return model.survey(pixels, weight, region.code, noise=None)[1]


def paint_still(model: Model, pixels: Pixels, conditioning: Vector) -> Any:
    """The network's output for every pixel of a still, at its own resolution."""

    def paint(tile: Pixels, noise: Pixels) -> Pixels:
        return model.paint(tile, conditioning, noise)

    return tiles.tiled(paint, model.manifest, pixels, grain(pixels))


def paint_frames(
    model: Model, frames: Sequence[Pixels], conditionings: Sequence[Vector]
) -> list[Any]:
    """The network's outputs for frames of one size. They run together, unless they need tiles."""
    if frames[0][..., 0].size <= tiles.AREA:
        return model.paint_frames(frames, conditionings)

    def in_tiles(frame: Pixels, conditioning: Vector) -> Pixels:
        return tiles.tiled(
            lambda tile: model.paint_frames([tile], [conditioning])[0], model.manifest, frame
        )

    return list(map(in_tiles, frames, conditionings, strict=True))


def view_weight(canvas: Canvas, region: Region) -> Pixels:
    """How much each pixel of the view counts. What is not painted or not seen does not."""
    weight = sampling.full_weight(canvas.view)
    for limit in (region.mask, canvas.alpha):
        if limit is not None:
            weight = np.minimum(weight, resize(to_eight_bits(limit), size_of(canvas.view)))
    return weight


def _surveyed(canvas: Canvas, region: Region) -> tuple[Pixels, Pixels, bool]:
    """The pixels to take statistics from, their weight, and whether they are the view itself."""
    size, pixels = size_of(canvas.view), sampling.sample(canvas.view)
    weight = sampling.sample(view_weight(canvas, region))
    if emptiness := sampling.emptiness(pixels):
        return sampling.filled(pixels, emptiness), weight, False
    weight = sampling.without_backdrop(pixels, weight)
    if flatness := sampling.flatness(pixels):
        return sampling.textured(pixels, flatness), weight, False
    return pixels, weight, sampling.is_sampled_whole(size)
