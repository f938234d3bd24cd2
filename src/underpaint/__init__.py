"""Paint any photo or video in the style of any picture."""

from underpaint.errors import UnderpaintError
from underpaint.painting.lut import Lut
from underpaint.painting.styles import Style
from underpaint.painting.styles import names as style_names
from underpaint.previews import Preview, preview
from underpaint.reversible.errors import DamagedError, NothingHiddenError, PassphraseError
from underpaint.reversible.pictures import Hidden, inspect, restore
from underpaint.runtime.model import Model
from underpaint.stylizer import Stylizer

__all__ = [
    "DamagedError",
    "Hidden",
    "Lut",
    "Model",
    "NothingHiddenError",
    "PassphraseError",
    "Preview",
    "Style",
    "Stylizer",
    "UnderpaintError",
    "inspect",
    "preview",
    "restore",
    "style_names",
]
