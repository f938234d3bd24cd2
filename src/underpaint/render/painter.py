"""The way of one picture: make a canvas, render each region, and compose the layers."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

from underpaint.errors import UnderpaintError
from underpaint.media.alpha import join_alpha, split_alpha
from underpaint.media.arrays import Pixels, resize, size_of
from underpaint.media.masks import Mask
from underpaint.media.mattes import Matte
from underpaint.models.manifest import GradingManifest
from underpaint.models.model import Model
from underpaint.options import Options
from underpaint.render.network import NetworkRenderer
from underpaint.render.panoramas import joined, margin_for, wrapped
from underpaint.render.refining import refiner
from underpaint.render.renderer import WHOLE, Canvas, Region, Renderer, Window
from underpaint.style.mixing import Mix
lazy from underpaint.render import blending
lazy from underpaint.render.brushwork.renderer import BrushworkRenderer
lazy from underpaint.render.grading.renderer import GradingRenderer, Look

type Masks = Sequence[Mask] | None
"""A frame's own masks, in place of the painter's."""

log = logging.getLogger(__name__)


def is_brushwork(model: Model, options: Options) -> bool:
    """Whether it paints with the style's own picture: by default, or as the start for `best`."""
    is_usual = model.is_shipped and model.manifest.mode == "art"
    if options.method == "brushwork" and not is_usual:
        raise UnderpaintError("the brushwork method is for the art mode, with no model or device")
    if is_usual and options.method in (None, "brushwork", "best"):
        return True
    if options.detail is not None:
        raise UnderpaintError("detail is for the brushwork method, which is not the one in use")
    return False


def choose_renderer(model: Model, options: Options) -> Renderer:
    if options.palette != "auto" and not isinstance(model.manifest, GradingManifest):
        raise UnderpaintError("palette is for the photo mode, with a model that gives colour maps")
    if is_brushwork(model, options):
        return BrushworkRenderer(options)
    if isinstance(model.manifest, GradingManifest):
        return GradingRenderer(model, options)
    return NetworkRenderer(model, options)


def uses_network(model: Model, options: Options) -> bool:
    """Whether the model's own network has a share in the result."""
    if isinstance(model.manifest, GradingManifest):
        return GradingRenderer(model, options).share > 0
    return not is_brushwork(model, options)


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
        masks: Sequence[Mask | Matte],
        looks: Sequence[Look] = (),
    ) -> None:
        """`looks`, one for each region, are the transforms that a shoot or a clip shares."""
        if options.invert_mask and not masks:
            raise UnderpaintError("invert_mask needs a mask")
        if options.enlarge and model.manifest.mode == "photo":
            raise UnderpaintError("enlarge is for the art mode; a photograph would only be blurred")
        self.is_framewise = _has_only_luts(model, options, mixes) or options.strength == 0
        """Whether each frame of a clip is painted as a still would be."""
        self._refine = refiner(model, options, mixes)
        has_pictures = all(style.jpeg for mix in mixes for style in mix.styles)
        if is_brushwork(model, options) and not has_pictures:
            log.warning(
                "a style saved before Underpaint 0.4 has no picture, so the fast method paints it; "
                "for brushwork, run save-style on its picture again"
            )
            options = replace(options, method="fast", detail=None)
        self.model, self.options, self.mixes, self.masks = model, options, mixes, masks
        self.renderer = choose_renderer(model, options)
        self.codes = [mix.code(model) for mix in mixes] if uses_network(model, options) else []
        self.looks = looks

    @cached_property
    def for_clips(self) -> Painter:
        """The painter of its clips' frames."""
        if self.options.is_slow:
            raise UnderpaintError("a slow method paints no clips, as it would flicker")
        if is_brushwork(self.model, self.options):
            return self
        return Painter(self.model.for_clips, self.options, self.mixes, self.masks, self.looks)

    @property
    def replaces_pixels(self) -> bool:
        """Whether none of the input's own values pass to the result."""
        shows_input = self.masks or self._refine or not self.renderer.replaces_pixels
        return self.options.replaces_pixels and not shows_input

    def paint(self, pixels: Pixels, masks: Masks = None) -> Pixels:
        """The painting of RGB or RGBA pixels, as a new array with the same channels."""
        if self.options.strength == 0:
            return self.unpainted(pixels, masks)
        canvas = self.canvas(pixels, masks=masks)
        paintings = (self.renderer.still(canvas, region) for region in canvas.regions)
        if self._refine:
            return self.compose(canvas, (self._refine(canvas.photo, x) for x in paintings))
        return self.compose(canvas, paintings)

    def fit(self, pixels: Pixels) -> Pixels:
        """The pixels at the size of the result."""
        return resize(pixels, self.options.result_size(size_of(pixels)))

    def unpainted(self, pixels: Pixels, masks: Masks = None) -> Pixels:
        """The result at a strength of 0."""
        self._regions(pixels := self.fit(pixels), masks)  # one of another shape is still refused
        return pixels.copy()

    def canvas(self, pixels: Pixels, window: Window = WHOLE, masks: Masks = None) -> Canvas:
        """Fit the pixels to the result's size, and make the canvas of the `window` in them."""
        pixels = self.fit(pixels)
        margin = margin_for(pixels[window].shape[1]) if self.options.panorama else 0
        regions = self._regions(pixels, masks, window, margin)
        pixels = wrapped(pixels if window == WHOLE else pixels[window].copy(), margin)
        photo, alpha = split_alpha(pixels)
        return Canvas(photo, alpha, self.renderer.view(photo), regions, margin)

    def compose(self, canvas: Canvas, paintings: Iterable[Pixels]) -> Pixels:
        """The result, from each region's painting. Those are taken one at a time, and changed."""
        layers = (self._adjusted(painting, canvas.photo) for painting in paintings)
        masks = [region.mask for region in canvas.regions if region.mask is not None]
        if not masks:
            return joined(join_alpha(next(layers), canvas.alpha), canvas.margin)
        result = canvas.photo.copy()
        for i, layer in enumerate(layers):
            blending.lay(result, layer, masks[i], [*masks[:i], *masks[i + 1 :]], i)
        return joined(join_alpha(result, canvas.alpha), canvas.margin)

    def _regions(
        self, photo: Pixels, masks: Masks, window: Window = WHOLE, margin: int = 0
    ) -> list[Region]:
        fitted = (mask.fit(size_of(photo))[window] for mask in masks or self.masks)
        levels = [wrapped(~x if self.options.invert_mask else x, margin) for x in fitted]
        return [Region(*parts) for parts in zip_longest(self.mixes, self.codes, levels, self.looks)]

    def _adjusted(self, painting: Pixels, photo: Pixels) -> Pixels:
        if self.options.keep_colors:
            blending.keep_colours(painting, photo)
        if self.options.strength < 1:
            blending.weaken(painting, photo, self.options.strength)
        return painting


def _has_only_luts(model: Model, options: Options, mixes: Sequence[Mix]) -> bool:
    """Whether every style is a LUT. Raises `UnderpaintError` if any is where none can be used."""
    luts = [style.table is not None for mix in mixes for style in mix.styles]
    is_usual = model.manifest.mode == "photo" and not uses_network(model, options)
    if any(luts) and not (is_usual and options.palette == "auto"):
        raise UnderpaintError("a LUT is for the photo mode, with no palette or model")
    return any(luts) and all(luts)
