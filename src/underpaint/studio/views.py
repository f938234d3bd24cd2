"""The pictures that the page shows. A painting is the download's own, or that seen from afar."""

import functools
import io
from collections import OrderedDict
from dataclasses import replace
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
from PIL import Image
from starlette.responses import Response

from underpaint import Model, Stylizer, style_names
from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.options import Mode
from underpaint.previews import still_of
from underpaint.render.renderer import preview_of
from underpaint.studio.gallery import Gallery
from underpaint.studio.orders import LOOK, Look, View, shoot_of
from underpaint.studio.shelf import Item
from underpaint.style.style import is_lut
lazy from underpaint.render.blending import weaken

TILE = 280  # pixels on a thumbnail's longer side
VEIL = 16, 16, 24, 150  # RGBA, over what a mask leaves unpainted


class Recent[T](OrderedDict[object, T]):
    """Holds the last few values that were put in."""

    def put(self, key: object, value: T) -> None:
        self[key] = value
        if len(self) > 16:
            self.popitem(last=False)


class Views:
    """Each kind of `View` is a method here. Threads share it."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery, self.shelf = gallery, gallery.shelf
        # Previews come in ever new sizes, and cannot wait for a graph to be compiled for each.
        self._model = functools.cache(lambda mode: Model.shipped(mode, any_size=True))
        self._whole = functools.lru_cache(maxsize=2)(still_of)
        self._small = functools.lru_cache(maxsize=16)(lambda *key: preview_of(self._whole(*key)))
        self._shoot = functools.lru_cache(maxsize=2)(shoot_of)
        self._grades = Recent[Stylizer]()
        self._plain = Recent[Pixels]()
        """Small paintings before strength, kept colours and masks. Sketches are made of them."""

    def warm_up(self) -> None:
        """Compile and import what the first preview of each mode needs."""
        picture = np.zeros((64, 64, 3), np.uint8)
        for mode in ("art", "photo"):
            look = Look(styles=(style_names()[0],), mode=mode, stroke=4)
            stylizer = look.stylizer(self.gallery, model=self._model(mode))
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
        is_small = not view.whole and _is_scale_free(view.look)
        pixels = (self.small if is_small else self.whole)(self.shelf[view.source], view.time)
        painting = self._painted(view, self._graded(view) or self._stylizer(view), pixels)
        if is_small and _plain_looks(view.look) == [view.look]:
            self._plain.put(_key(view, view.look), painting)
        painting = _ramped(view, painting, pixels)
        return painting if view.whole else preview_of(painting)

    def sketch(self, view: View) -> Pixels:
        """A first answer. It has the brushwork already, if `groundwork` has seen those styles."""
        view = _with(view, replace(view.look, size=None, enlarge=False))
        known = [self._plain.get(_key(view, look)) for look in _plain_looks(view.look)]
        stylizer = self._graded(view, may_study=False) or self._stylizer(view)
        small = self.small(self.shelf[view.source], view.time)
        return _ramped(view, stylizer.sketch(small, known), small)

    def groundwork(self, view: View) -> Pixels:
        """Paint in idle time what later sketches are made of. Gives one pixel."""
        small = self.small(self.shelf[view.source], view.time)
        for look in _plain_looks(view.look):
            if (key := _key(view, look)) not in self._plain:
                self._plain.put(key, self._painted(view, self._stylizer(_with(view, look)), small))
        return np.zeros((1, 1, 3), np.uint8)

    def tile(self, view: View) -> Pixels:
        small = self.small(self.shelf[view.source], view.time)
        return self._painted(view, self._stylizer(view), _thumbnail(small))

    def mask(self, view: View) -> Pixels:
        """A veil over what is not painted."""
        size = size_of(self.small(self.shelf[view.source], view.time))
        veil, mask = np.full((*size[::-1], 4), VEIL, np.uint8), view.look.mask
        levels = resize(mask.levels(self.shelf, view.time), size) if mask else 255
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
            return look.stylizer(self.gallery, model=self._model(mode)).paint(_chart())
        return picture if is_large else _thumbnail(picture)

    def _stylizer(self, view: View, **keywords: Any) -> Stylizer:
        model = self._model(view.look.mode or "art")
        return view.look.stylizer(self.gallery, view.time, model=model, **keywords)

    def _graded(self, view: View, may_study: bool = True) -> Stylizer | None:
        """In photo mode a clip gets one grade, from frames all over it. None for other views."""
        item, look = self.shelf[view.source], view.look
        if look.mode != "photo" or not item.rate or (look.mask and look.mask.moves(self.shelf)):
            return None
        base = replace(look, strength=1, keep_colors=False, size=None)
        graded = self._grades.get(key := (view.source, view.clip.span, LOOK.dump_json(base)))
        if graded is None and may_study:
            shoot = self._shoot(item.path, view.clip.span)
            self._grades.put(key, graded := self._stylizer(_with(view, base), shoot=shoot))
        changes = {name: getattr(look, name) for name in ("strength", "keep_colors", "size")}
        return graded and graded.replace(**changes)

    def _painted(self, view: View, stylizer: Stylizer, pixels: Pixels) -> Pixels:
        """A clip's frame takes the way of a video, which is not always that of a still."""
        is_frame = self.shelf[view.source].rate
        return next(stylizer.stream([pixels])) if is_frame else stylizer.paint(pixels)


def shown(pixels: Pixels, side: int | None = None) -> Response:
    """The picture within that longer side, in the format that is quickest to encode."""
    pixels = _thumbnail(pixels, side) if side else pixels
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


def _ramped(view: View, painting: Pixels, frame: Pixels) -> Pixels:
    if (share := view.clip.share_at(Fraction(view.time))) < 1:
        weaken(painting := painting.copy(), resize(frame, size_of(painting)), share)
    return painting


def _with(view: View, look: Look) -> View:
    return view.model_copy(update={"look": look})


def _key(view: View, look: Look) -> object:
    return view.source, view.time, LOOK.dump_json(look)


def _chart() -> Pixels:
    """Hues across, and light to dark down."""
    down, across = np.mgrid[0 : 1 : TILE * 1j, 0 : 1 : TILE * 1j][..., None]
    colours = 1 - down + 0.2 * np.cos(2 * np.pi * (across - np.arange(3) / 3))
    return (255 * colours.clip(0, 1)).astype(np.uint8)


def _thumbnail(pixels: Pixels, side: int = TILE) -> Pixels:
    return resize(pixels, scaled(size_of(pixels), min(side / max(size_of(pixels)), 1)))
