"""The graphs of docs/formats.md, made from functions of RGB in [0, 1] as (N, 3, H, W)."""

from collections.abc import Callable

import torch
from torch import Tensor

from underpaint.lab.recipes.base import Call

Survey = Callable[[Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]  # pixels, code, mask
Binary = Callable[[Tensor, Tensor], Tensor]


def floats(pixels: Tensor) -> Tensor:
    return pixels.permute(0, 3, 1, 2) / 255


def to_bytes(painting: Tensor) -> Tensor:
    rows = painting.permute(0, 2, 3, 1).flatten(2)  # long rows convert faster than triples
    return (rows * 255).clamp(0, 255).round().byte().unflatten(2, (-1, 3))


def _example() -> dict[str, Tensor]:
    return {
        "pixels": torch.randint(256, (1, 80, 96, 3), dtype=torch.uint8),
        "weight": torch.randint(256, (1, 80, 96), dtype=torch.uint8),
    }


def style_calls(
    measure: Binary, describe: Callable[[Tensor], Tensor]
) -> tuple[dict[str, Call], Tensor]:
    """`measure` and `describe`, and an example of a code."""

    def measuring(pixels: Tensor, weight: Tensor) -> Tensor:
        return measure(floats(pixels), weight[:, None] / 255)

    measures = measuring(**_example())
    calls = {
        "measure": Call(measuring, _example()),
        "describe": Call(describe, {"measures": measures}),
    }
    return calls, describe(measures)


def content_calls(
    survey: Survey, paint: Binary, code: Tensor, finish: Callable[[Tensor], Tensor] = to_bytes
) -> dict[str, Call]:
    """`survey` and `paint`. `finish` lays out what they paint."""

    def surveying(pixels: Tensor, weight: Tensor, code: Tensor) -> tuple[Tensor, Tensor]:
        result, brush = survey(floats(pixels), code, weight[:, None] / 255)
        return finish(result), brush

    def painting(pixels: Tensor, brush: Tensor) -> Tensor:
        return finish(paint(floats(pixels), brush))

    given = _example() | {"code": code}
    return {
        "survey": Call(surveying, given),
        "paint": Call(painting, {"pixels": given["pixels"], "brush": surveying(**given)[1]}),
    }
