"""The way of one picture: make a canvas, render each region, and compose the layers."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import zip_longest

from underpaint.errors import UnderpaintError
from underpaint.extra import Refine
from underpaint.media.alpha import join_alpha, split_alpha
from underpaint.media.arrays import Pixels, resize, size_of
from underpaint.media.masks import Mask
from underpaint.models.manifest import GradingManifest
from underpaint.models.model import Model
from underpaint.options import Options
from underpaint.render.grading import GradingRenderer
from underpaint.render.network import NetworkRenderer, RefiningRenderer
from underpaint.render.renderer import Canvas, Region, Renderer
from underpaint.style.mixing import Mix
lazy from underpaint.render import blending


def choose_renderer(model: Model, options: Options, refine: Refine | None = None) -> Renderer:
    if isinstance(model.manifest, GradingManifest):
        return GradingRenderer(model, options)
    return RefiningRenderer(model, options, refine) if refine else NetworkRenderer(model, options)


def prepare_still(model: Model, options: Options, size: tuple[int, int]) -> None:
    """Compile what a picture of this size will need. A spare thread can do this early."""
    if options.strength:
        choose_renderer(model, options).prepare(options.result_size(size))


class Painter:
    """Paints pictures with every control: everywhere in one mix, or each mask's region in its own.

    It keeps nothing between calls, so threads may share it.
    """

    def __init__(
        self,
        model: Model,
        options: Options,
        mixes: Sequence[Mix],
        masks: Sequence[Mask],
        refine: Refine | None = None,
    ) -> None:
        self.model, self.options, self.mixes, self.masks = model, options, mixes, masks
        self.renderer = choose_renderer(model, options, refine)
        self.codes = [mix.code(model) for mix in mixes]

    @cached_property
    def for_clips(self) -> Painter:
        """The painter of its clips' frames."""
        if self.options.is_slow:
            raise UnderpaintError("only the fast method paints clips; the others would flicker")
        return Painter(self.model.for_clips, self.options, self.mixes, self.masks)

    @property
    def replaces_pixels(self) -> bool:
        """Whether none of the input's own values pass to the result."""
        return self.options.replaces_pixels and self.renderer.replaces_pixels and not self.masks

    def paint(self, pixels: Pixels) -> Pixels:
        """The painting of RGB or RGBA pixels, as a new array with the same channels."""
        if self.options.strength == 0:
            return self.unpainted(pixels)
        canvas = self.canvas(pixels)
        return self.compose(canvas, (self.renderer.still(canvas, x) for x in canvas.regions))

    def fit(self, pixels: Pixels) -> Pixels:
        """The pixels at the size of the result."""
        return resize(pixels, self.options.result_size(size_of(pixels)))

    def unpainted(self, pixels: Pixels) -> Pixels:
        """The result at a strength of 0."""
        self._regions(pixels := self.fit(pixels))  # a mask of another shape is refused all the same
        return pixels.copy()

    def canvas(self, pixels: Pixels) -> Canvas:
        photo, alpha = split_alpha(self.fit(pixels))
        return Canvas(photo, alpha, self.renderer.view(photo), self._regions(photo))

    def compose(self, canvas: Canvas, paintings: Iterable[Pixels]) -> Pixels:
        """The result, from each region's painting. Those are taken one at a time, and changed."""
        layers = (self._adjusted(painting, canvas.photo) for painting in paintings)
        masks = [region.mask for region in canvas.regions if region.mask is not None]
        if not masks:
            return join_alpha(next(layers), canvas.alpha)
        result = canvas.photo.copy()
        for i, layer in enumerate(layers):
            blending.lay(result, layer, masks[i], [*masks[:i], *masks[i + 1 :]], i)
        return join_alpha(result, canvas.alpha)

    def _regions(self, photo: Pixels) -> list[Region]:
        masks = [mask.fit(size_of(photo)) for mask in self.masks]
        return [Region(*parts) for parts in zip_longest(self.mixes, self.codes, masks)]

    def _adjusted(self, painting: Pixels, photo: Pixels) -> Pixels:
        if self.options.keep_colors:
            blending.keep_colours(painting, photo)
        if self.options.strength < 1:
            blending.weaken(painting, photo, self.options.strength)
        return painting
