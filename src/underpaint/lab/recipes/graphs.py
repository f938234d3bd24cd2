"""The graphs of docs/formats.md, made from functions of RGB in [0, 1] as (N, 3, H, W)."""

from collections.abc import Callable

import torch
from torch import Tensor

from underpaint.lab.nets.hiding.base import Reversing
from underpaint.lab.recipes.base import Call
from underpaint.runtime.model import NO_NOISE

Binary = Callable[[Tensor, Tensor], Tensor]


def floats(pixels: Tensor) -> Tensor:
    return pixels.permute(0, 3, 1, 2) / 255


def to_bytes(painting: Tensor) -> Tensor:
    rows = painting.permute(0, 2, 3, 1).flatten(2)  # long rows convert faster than triples
    return (rows * 255).clamp(0, 255).round().byte().unflatten(2, (-1, 3))


def _example(height: int = 80, width: int = 96) -> dict[str, Tensor]:
    return {
        "pixels": torch.randint(256, (1, height, width, 3), dtype=torch.uint8),
        "weight": torch.randint(256, (1, height, width), dtype=torch.uint8),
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
    survey: Callable[..., tuple[Tensor, Tensor]],
    paint: Callable[..., Tensor],
    code: Tensor,
    finish: Callable[[Tensor], Tensor] = to_bytes,
    grain: bool = False,
) -> dict[str, Call]:
    """For `survey(pixels, code, mask)` and `paint(pixels, brush)`. `finish` lays out their work.

    With `grain`, both take noise last.
    """

    def centred(noise: Tensor) -> Tensor:
        return (noise[:, None].float() - NO_NOISE) / NO_NOISE

    def surveying(
        pixels: Tensor, weight: Tensor, code: Tensor, *noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        result, brush = survey(floats(pixels), code, weight[:, None] / 255, *map(centred, noise))
        return finish(result), brush

    def painting(pixels: Tensor, brush: Tensor, *noise: Tensor) -> Tensor:
        return finish(paint(floats(pixels), brush, *map(centred, noise)))

    noise = {"noise": _example()["weight"]} if grain else {}
    given = _example() | {"code": code} | noise
    brush = surveying(*given.values())[1]
    return {
        "survey": Call(surveying, given),
        "paint": Call(painting, {"pixels": given["pixels"], "brush": brush} | noise),
    }


def hiding_calls(
    network: Reversing, encode: Callable[[Tensor], Tensor], code: Tensor, side: int
) -> dict[str, Call]:
    """`hide`, `decrypt`, `restore` and `restyle`: for squares of `side`, or any size if 0."""

    def hide(pixels: Tensor, painting: Tensor, brush: Tensor) -> Tensor:
        return to_bytes(network.hide(encode(floats(pixels)), floats(painting), brush))

    def decrypt(pixels: Tensor, weight: Tensor) -> Tensor:
        carrier = floats(pixels)
        return network.decrypt(carrier, network.invert(carrier), weight[:, None] / 255)

    def recover(pixels: Tensor, found: Tensor) -> Tensor:
        return network.recover(network.invert(floats(pixels)), found)

    def restore(pixels: Tensor, found: Tensor) -> Tensor:
        return to_bytes(network.restorer(recover(pixels, found)))

    def restyle(pixels: Tensor, found: Tensor, code: Tensor) -> Tensor:
        painting, brush = network.repaint(feature := recover(pixels, found), found, code)
        return to_bytes(network.hide(feature, painting.clamp(0, 1), brush))

    given = _example(side, side) if side else _example()
    pixels, found = {"pixels": given["pixels"]}, decrypt(**given)
    examples: dict[Callable[..., Tensor], dict[str, Tensor]] = {
        hide: pixels | {"painting": given["pixels"].flip(1), "brush": code.repeat(1, 2)},
        decrypt: given,
        restore: pixels | {"found": found},
        restyle: pixels | {"found": found, "code": code},
    }
    return {f.__name__: Call(f, example, fixed=bool(side)) for f, example in examples.items()}
