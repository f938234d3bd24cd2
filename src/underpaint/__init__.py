"""Paint any photo or video in the style of any picture."""

from underpaint.errors import UnderpaintError
from underpaint.hiding.errors import DamagedError, NothingHiddenError, PassphraseError
from underpaint.painting.styles import Style
from underpaint.reversible import Hidden, inspect, restore
from underpaint.stylizer import Stylizer

__all__ = [
    "DamagedError",
    "Hidden",
    "NothingHiddenError",
    "PassphraseError",
    "Style",
    "Stylizer",
    "UnderpaintError",
    "inspect",
    "restore",
]
