"""Paint any photo or video in the style of any picture."""

from underpaint.errors import UnderpaintError
lazy from underpaint.comparing import compare
lazy from underpaint.models.model import Model
lazy from underpaint.previews import Preview, preview
lazy from underpaint.render.lut import Lut
lazy from underpaint.reversible import Hidden, inspect, restore
lazy from underpaint.reversible.errors import DamagedError, NothingHiddenError, PassphraseError
lazy from underpaint.style.style import Style
lazy from underpaint.style.style import names as style_names
lazy from underpaint.stylizer import Stylizer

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
    "compare",
    "inspect",
    "preview",
    "restore",
    "style_names",
]
