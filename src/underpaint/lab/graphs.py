"""The graphs of docs/formats.md, made from functions of RGB in [0, 1] as (N, 3, H, W)."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from underpaint.models.manifest import ZERO_NOISE


@dataclass(frozen=True)
class Call:
    """A graph to export: a function of tensors, and an example of its inputs by name.

    Inputs of type uint8 are pictures, (1, H, W) or (1, H, W, 3), and may have any size
    unless the call is `fixed`.
    """

    function: Callable[..., Tensor | tuple[Tensor, ...]]
    example: dict[str, Tensor]
    fixed: bool = False
    quantised: bool = False
    """It works in integers, which two engines round differently here and there."""


def to_floats(pixels: Tensor) -> Tensor:
    """From uint8 (N, H, W, 3) to RGB in [0, 1] as (N, 3, H, W)."""
    return pixels.permute(0, 3, 1, 2) / 255


def to_bytes(painting: Tensor) -> Tensor:
    """The inverse of `to_floats`, which also clamps."""
    rows = painting.permute(0, 2, 3, 1).flatten(2)  # long rows convert faster than triples
    return (rows * 255).clamp(0, 255).round().byte().unflatten(2, (-1, 3))


def example_picture(height: int = 80, width: int = 96) -> dict[str, Tensor]:
    """Random pixels, and a random weight for each, to trace with."""
    return {
        "pixels": torch.randint(256, (1, height, width, 3), dtype=torch.uint8),
        "weight": torch.randint(256, (1, height, width), dtype=torch.uint8),
    }


def style_graphs(
    measure: Callable[[Tensor, Tensor], Tensor], describe: Callable[[Tensor], Tensor]
) -> tuple[dict[str, Call], Tensor]:
    """Graphs for `measure(pixels, mask)` and `describe(statistics)`, and an example of a code."""

    def measuring(pixels: Tensor, weight: Tensor) -> Tensor:
        return measure(to_floats(pixels), weight[:, None] / 255)

    statistics = measuring(**example_picture())
    calls = {
        "measure": Call(measuring, example_picture()),
        "describe": Call(describe, {"statistics": statistics}),
    }
    return calls, describe(statistics)


def content_graphs(
    survey: Callable[..., tuple[Tensor, Tensor]],
    paint: Callable[..., Tensor],
    code: Tensor,
    finish: Callable[[Tensor], Tensor] = to_bytes,
    takes_noise: bool = False,
) -> dict[str, Call]:
    """Graphs for `survey(pixels, code, mask)` and `paint(pixels, conditioning)`.

    `finish` converts their result for the core. With `takes_noise`, both have noise as last input.
    """

    def centred(noise: Tensor) -> Tensor:
        return (noise[:, None].float() - ZERO_NOISE) / ZERO_NOISE

    def surveying(
        pixels: Tensor, weight: Tensor, code: Tensor, *noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        result, conditioning = survey(
            to_floats(pixels), code, weight[:, None] / 255, *map(centred, noise)
        )
        return finish(result), conditioning

    def painting(pixels: Tensor, conditioning: Tensor, *noise: Tensor) -> Tensor:
        return finish(paint(to_floats(pixels), conditioning, *map(centred, noise)))

    noise = {"noise": example_picture()["weight"]} if takes_noise else {}
    given = example_picture() | {"code": code} | noise
    conditioning = surveying(*given.values())[1]
    return {
        "survey": Call(surveying, given),
        "paint": Call(painting, {"pixels": given["pixels"], "conditioning": conditioning} | noise),
    }


def fingerprint(*weights: Tensor) -> str:
    """A checksum of weights as a model folder stores them, in float16."""
    data = b"".join(x.detach().half().cpu().numpy().tobytes() for x in weights)
    return f"{zlib.crc32(data):08x}"
