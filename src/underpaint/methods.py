"""Choosing the ways to paint that live in the train extra: slow methods, and torch's devices."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

from underpaint.errors import UnderpaintError
from underpaint.extra import require_extra
from underpaint.painting.styles import Style, read_style
from underpaint.painting.ways import Repaint
from underpaint.runtime.model import Model

Method = Literal["fast", "best", "gatys", "wct"]
METHODS = get_args(Method)
DEFAULT_STEPS = 100


def repainter(
    method: Method, steps: int, model: Model, styles: Sequence[Any], parts: Sequence[Any]
) -> Repaint | None:
    """`parts` mask the styles."""
    if method not in METHODS or not isinstance(steps, int) or steps < 1:
        raise UnderpaintError(f"method is one of {', '.join(METHODS)}, and steps at least 1")
    if method == "fast":
        return None
    if model.card.maps:
        raise UnderpaintError(f"the {method} method is for the art mode")
    if len(styles) != 1 or parts or Style.saved(styles[0]):
        raise UnderpaintError(f"the {method} method needs one whole picture as the style")
    require_extra()
    from underpaint.lab import slow

    return slow.repainter(method, read_style(styles[0])[0], model, steps)


def on_device(model: Model, device: str) -> Model:
    """The model itself for "cpu"; else the same in torch, for which "cpu:0" is the processor."""
    if device == "cpu":
        return model
    require_extra()
    from underpaint.lab.device import TorchModel

    return TorchModel(model.folder, device)
