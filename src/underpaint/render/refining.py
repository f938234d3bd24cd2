"""Setting up the slow methods, whose maths is in the train extra."""

from collections.abc import Sequence

from underpaint.errors import UnderpaintError
from underpaint.extra import Refine, plugin
from underpaint.media.pictures import Source
from underpaint.models.manifest import GradingManifest
from underpaint.models.model import Model
from underpaint.options import DEFAULT_STEPS, Options
from underpaint.style.style import Style, read_style


def refiner(
    model: Model, options: Options, styles: Sequence[Source | Style], is_masked: bool
) -> Refine | None:
    """The slow method that the options ask for, if any, in the one style that it takes."""
    if not (method := options.method) or not options.is_slow:
        return None
    if isinstance(model.manifest, GradingManifest):
        raise UnderpaintError(f"the {method} method is for the art mode")
    match styles:
        case [style] if not (is_masked or isinstance(style, Style) or Style.saved(style)):
            steps = options.steps or DEFAULT_STEPS
            return plugin().refiner(method, read_style(style)[0], model.folder, steps)
    raise UnderpaintError(f"the {method} method needs one whole picture as the style")
