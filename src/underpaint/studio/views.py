"""The pictures that the page shows. A painting is the download's own, or that seen from afar."""

import functools
import io
from collections import OrderedDict
from dataclasses import replace
from numbers import Real

import numpy as np
from PIL import Image
from starlette.responses import Response

from underpaint import Model, Stylizer, style_names
from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.media.files import is_clip
from underpaint.media.masks import Mask
from underpaint.options import Mode
from underpaint.previews import still_of
from underpaint.render.renderer import preview_size
from underpaint.studio.gallery import Gallery
from underpaint.studio.orders import LOOK, Look, View
from underpaint.studio.shelf import Item
from underpaint.style.style import is_lut

TILE = 280  # pixels on a thumbnail's longer side
VEIL = 16, 16, 24, 150  # RGBA, over what a mask leaves unpainted
MAX_PLAIN = 16


class Views:
    """Each kind of `View` is a method here. Threads share it."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery, self.shelf = gallery, gallery.shelf
        # Previews come in ever new sizes, and cannot wait for a graph to be compiled for each.
        self._model = functools.cache(lambda mode: Model.shipped(mode, any_size=True))
        self._whole = functools.lru_cache(maxsize=2)(still_of)
        self._small = functools.lru_cache(maxsize=16)(lambda *key: _reduced(self._whole(*key)))
        self._plain: OrderedDict[object, Pixels] = OrderedDict()
        """Small paintings before strength, kept colours and masks. Sketches are made of them."""

    def warm_up(self) -> None:
        """Compile and import what the first preview of each mode needs."""
        picture = np.zeros((64, 64, 3), np.uint8)
        for mode in ("art", "photo"):
            stylizer = self._stylizer(Look(styles=(style_names()[0],), mode=mode, stroke=4))
            stylizer.sketch(picture)
            stylizer.paint(picture)

    def whole(self, item: Item, time: float) -> Pixels:
        with item.reading:
            return self._whole(item.path, time)

    def small(self, item: Item, time: float) -> Pixels:
        with item.reading:
            return self._small(item.path, time)

    def original(self, view: View) -> Pixels:
        item = self.shelf[view.source]
        if not view.whole:
            return self.small(item, view.time)
        return resize(pixels := self.whole(item, view.time), view.look.result_size(size_of(pixels)))

    def painting(self, view: View) -> Pixels:
        """Of the small copy if that gets the same strokes; else of the whole picture."""
        item, look = self.shelf[view.source], view.look
        if view.whole or not _is_scale_free(look):
            painting = self._painted(item, self.whole(item, view.time), look)
            return painting if view.whole else _reduced(painting)
        painting = self._painted(item, self.small(item, view.time), look)
        if _plain_looks(look) == [look]:
            self._remember(view, look, painting)
        return painting

    def sketch(self, view: View) -> Pixels:
        """A first answer. It has the brushwork already, if `groundwork` has seen those styles."""
        known = [self._plain.get(_key(view, look)) for look in _plain_looks(view.look)]
        small = self.small(self.shelf[view.source], view.time)
        return self._stylizer(replace(view.look, size=None, enlarge=False)).sketch(small, known)

    def groundwork(self, view: View) -> Pixels:
        """Paint in idle time what later sketches are made of. Gives one pixel."""
        item = self.shelf[view.source]
        for look in _plain_looks(view.look):
            if _key(view, look) not in self._plain:
                self._remember(view, look, self._painted(item, self.small(item, view.time), look))
        return np.zeros((1, 1, 3), np.uint8)

    def tile(self, view: View) -> Pixels:
        item = self.shelf[view.source]
        return self._painted(item, _thumbnail(self.small(item, view.time)), view.look)

    def mask(self, view: View) -> Pixels:
        """A veil over what is not painted."""
        size = size_of(self.small(self.shelf[view.source], view.time))
        veil = np.full((*size[::-1], 4), VEIL, np.uint8)
        levels = Mask(view.look.mask.masks(self.shelf)[0]).fit(size) if view.look.mask else 255
        veil[..., 3] = (255 - levels) * (VEIL[3] / 255)
        return veil

    def frame(self, id: str, time: float) -> Pixels:
        """A thumbnail for the timeline. It passes by the caches, which hold the frame on show."""
        return _thumbnail(still_of(self.shelf[id].path, time))

    def style(self, id: str, is_large: bool) -> Pixels:
        """A style's own picture. One that has none is shown on a chart of colours."""
        if (picture := self.gallery[id].picture) is None:
            mode: Mode = "photo" if is_lut(self.gallery[id]) else "art"
            look = Look(styles=(id,), mode=mode, method="fast" if mode == "art" else None)
            return self._stylizer(look).paint(_chart())
        return picture if is_large else _thumbnail(picture)

    def _stylizer(self, look: Look) -> Stylizer:
        return look.stylizer(self.gallery, model=self._model(look.mode or "art"))

    def _painted(self, item: Item, pixels: Pixels, look: Look) -> Pixels:
        """A clip's frame takes the way of a video, which is not always that of a still."""
        stylizer = self._stylizer(look)
        return next(stylizer.stream([pixels])) if is_clip(item.path) else stylizer.paint(pixels)

    def _remember(self, view: View, look: Look, painting: Pixels) -> None:
        self._plain[_key(view, look)] = painting
        if len(self._plain) > MAX_PLAIN:
            self._plain.popitem(last=False)


def shown(pixels: Pixels) -> Response:
    """The picture, in the format that is quickest to encode for a browser."""
    buffer, kind = io.BytesIO(), "png" if pixels.shape[2] == 4 else "jpeg"
    Image.fromarray(pixels).save(buffer, kind, quality=92, subsampling="4:4:4", compress_level=0)
    return Response(buffer.getvalue(), media_type=f"image/{kind}")


def _is_scale_free(look: Look) -> bool:
    """Whether a picture and its small copy get the same painting."""
    if look.mode == "photo":
        return True
    is_broad = look.stroke == "auto" or (isinstance(look.stroke, Real) and float(look.stroke) >= 1)
    return look.method in (None, "brushwork") and is_broad and look.size is None


def _plain_looks(look: Look) -> list[Look]:
    """For each region, the look without the controls that apply after painting."""
    plain = replace(look, strength=1, keep_colors=False, mask=None, size=None, enlarge=False)
    if look.mask and look.mask.regions:
        return [replace(plain, styles=(id,)) for id in look.styles]
    return [plain]


def _key(view: View, look: Look) -> object:
    return view.source, view.time, LOOK.dump_json(look)


def _chart() -> Pixels:
    """Hues across, and light to dark down."""
    down, across = np.mgrid[0 : 1 : TILE * 1j, 0 : 1 : TILE * 1j][..., None]
    colours = 1 - down + 0.2 * np.cos(2 * np.pi * (across - np.arange(3) / 3))
    return (255 * colours.clip(0, 1)).astype(np.uint8)


def _reduced(pixels: Pixels) -> Pixels:
    return resize(pixels, preview_size(size_of(pixels)))


def _thumbnail(pixels: Pixels) -> Pixels:
    return resize(pixels, scaled(size_of(pixels), min(TILE / max(size_of(pixels)), 1)))
