"""Hiding by a trained model, as in Self-Contained Stylization via Steganography."""

import logging
from collections.abc import Callable

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, size_of
from underpaint.media.stored import Stored
from underpaint.painting import views
from underpaint.painting.alpha import join_alpha, split_alpha
from underpaint.painting.painter import Painter
from underpaint.painting.tiles import tiled
from underpaint.reversible.dct import layout, stamp
from underpaint.reversible.errors import DamagedError, NothingHiddenError
from underpaint.runtime.model import Model, Vector

log = logging.getLogger(__name__)


class Hider:
    """Its networks work on whole cells. The few pixels beyond those repeat the nearest."""

    def __init__(self, model: Model) -> None:
        if not model.card.key:
            raise UnderpaintError("this model hides nothing; give a two-stage or end-to-end one")
        self.model, self.card = model, model.card

    def check(self, painter: Painter) -> None:
        if not self.card.any_painting and not self._is_own(painter):
            raise UnderpaintError(
                "an end-to-end model hides only in its own plain painting; a two-stage one takes "
                "masks, strength, kept colours, strokes, methods and other models"
            )

    def hide(self, photo: Pixels, painter: Painter, name: object) -> Pixels:
        size, side = size_of(photo), self.card.side
        layout.check_size(size, name)
        if side and size != (side, side):
            raise UnderpaintError(f"{name}: this model hides only in pictures of {side}x{side}")
        rgb, alpha = split_alpha(photo)
        whole = self._whole(rgb)
        if self._is_own(painter):
            view = views.sample(whole)
            painting, brush = self.model.survey(view, views.everywhere(view), painter.codes[0])
            if view is not whole:
                painting = self._run("paint", [whole], brush)
        else:
            painting = self._whole(split_alpha(painter.paint(photo))[0])
            brush = np.zeros(2 * self.card.measures, np.float32)
        return self._stamped(self._run("hide", [whole, painting], brush), size, alpha)

    def restore(self, stored: Stored, name: object) -> Pixels:
        photo = self._read(stored, name)("restore")
        return join_alpha(_grown(photo, size_of(stored.rgb)), stored.alpha)

    def restyle(self, stored: Stored, painter: Painter, name: object, via_photo: bool) -> Pixels:
        """From the hidden feature itself, where the painter asks no more than the model can do."""
        size = size_of(stored.rgb)
        if via_photo or not self._is_own(painter) or painter.options.fitted(size) != size:
            return self.hide(painter.fit(self.restore(stored, name)), painter, name)
        carrier = self._read(stored, name)("restyle", painter.codes[0])
        return self._stamped(carrier, size, stored.alpha)

    def _is_own(self, painter: Painter) -> bool:
        return painter.model.card.key == self.card.key and painter.is_plain

    def _read(self, stored: Stored, name: object) -> Callable[..., Pixels]:
        """What runs a graph on this carrier."""
        if not stamp.is_stamp(mark := layout.read_mark(stored.luma), self.card.key):
            whose = "another model hid its photo" if stamp.is_stamp(mark) else ""
            raise NothingHiddenError(f"{name}: {whose or 'nothing hidden here by a trained model'}")
        if not stamp.is_unchanged(stored.rgb):
            if not self.card.sturdy:
                raise DamagedError(
                    f"{name}: changed since it was painted; this model cannot read it"
                )
            log.warning("%s: changed since it was painted, so its photo is only guessed at", name)
        view = views.sample(whole := self._whole(stored.rgb))
        found = self.model.run("decrypt", view, views.everywhere(view))
        return lambda graph, *more: self._run(graph, [whole], found, *more)

    def _run(self, graph: str, pictures: list[Pixels], *vectors: Vector) -> Pixels:
        return tiled(lambda *parts: self.model.run(graph, *parts, *vectors), self.card, *pictures)

    def _whole(self, rgb: Pixels) -> Pixels:
        width, height = (side - side % self.card.stride for side in size_of(rgb))
        return rgb[:height, :width]

    def _stamped(self, carrier: Pixels, size: tuple[int, int], alpha: Pixels | None) -> Pixels:
        rgb = stamp.stamp(_grown(carrier, size), self.card.key)
        return rgb if alpha is None else np.dstack([rgb, alpha])


def _grown(rgb: Pixels, size: tuple[int, int]) -> Pixels:
    return np.pad(rgb, [(0, size[1] - rgb.shape[0]), (0, size[0] - rgb.shape[1]), (0, 0)], "edge")
