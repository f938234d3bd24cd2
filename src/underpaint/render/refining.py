"""The slow methods, whose maths is in the train extra."""

from collections.abc import Sequence
from dataclasses import dataclass

from underpaint.errors import UnderpaintError
from underpaint.extra import Refine, plugin
from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.models.manifest import GradingManifest
from underpaint.models.model import Model
from underpaint.options import DEFAULT_STEPS, Options
from underpaint.render.network import magnify
from underpaint.style.mixing import Mix

AREA = 2_300_000  # pixels; auto strokes never need more


@dataclass(frozen=True)
class Refiner:
    """Repaints another renderer's painting of a still, at the size of the network's strokes."""

    refine: Refine
    options: Options

    def __call__(self, photo: Pixels, painting: Pixels) -> Pixels:
        size = scaled(size_of(photo), 1 / self.options.magnification(size_of(photo)))
        if size[0] * size[1] > AREA:
            raise UnderpaintError(
                "this method takes at most 2.3 megapixels of strokes; see --stroke"
            )
        refined = self.refine(resize(photo, size), resize(painting, size))
        return refined if size == size_of(photo) else magnify(refined, painting)


def refiner(model: Model, options: Options, mixes: Sequence[Mix]) -> Refiner | None:
    """The slow method that the options ask for, if any, in the one style that it takes."""
    if not (method := options.method) or not options.is_slow:
        return None
    if isinstance(model.manifest, GradingManifest):
        raise UnderpaintError(f"the {method} method is for the art mode")
    match [style for mix in mixes for style in mix.styles]:
        case [style] if style.mask is None and (sample := style.sample):
            steps = options.steps or DEFAULT_STEPS
            return Refiner(plugin().refiner(method, sample[0], model.folder, steps), options)
    raise UnderpaintError(f"the {method} method needs one whole picture as the style")
