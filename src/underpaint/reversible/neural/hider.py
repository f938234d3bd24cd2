"""Hiding by a trained model, as in Self-Contained Stylization via Steganography."""

import logging

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.alpha import join_alpha, split_alpha
from underpaint.media.arrays import Pixels, size_of
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.media.saving import Picture
from underpaint.media.stored import Stored, read_stored
from underpaint.models.manifest import HidingManifest
from underpaint.models.model import Model, Vector
from underpaint.render.painter import Painter
from underpaint.render.sampling import full_weight, is_sampled_whole, sample
from underpaint.render.tiles import tiled
from underpaint.reversible.errors import DamagedError, NothingHiddenError
from underpaint.reversible.pictures import Reversible
from underpaint.reversible.visibility import visible_only
from underpaint.watermark import layout, stamp
from underpaint.watermark.wiping import wipe

log = logging.getLogger(__name__)


class NeuralHider:
    """Hides with a two-stage or end-to-end model, whose networks work on whole strides.

    The few pixels beyond those, at the right and the bottom, repeat the nearest.
    """

    def __init__(self, model: Model) -> None:
        if not isinstance(model.manifest, HidingManifest):
            raise UnderpaintError("this model hides nothing; give a two-stage or end-to-end one")
        self.model, self.manifest = model, model.manifest

    def check(self, painter: Painter) -> None:
        if not self.manifest.any_painting and not self._is_own(painter):
            raise UnderpaintError(
                "an end-to-end model hides only in its own plain painting; a two-stage one takes "
                "masks, strength, kept colours, strokes, methods and other models"
            )

    def hide(self, source: Source, painter: Painter) -> Picture:
        return self._hide(wipe(read_picture(source)), painter, name_of(source))

    def restore(self, source: Source) -> Picture:
        return Picture(self._restore(read_stored(source), name_of(source)))

    def restyle(self, source: Source, painter: Painter, via_photo: bool) -> Picture:
        """From the hidden feature itself, unless the painter asks more than the model can do."""
        stored, name = read_stored(source), name_of(source)
        size = size_of(stored.rgb)
        # The feature may hold colours of nearly clear pixels, which must not pass on.
        via_photo |= stored.alpha is not None and bool(np.any(stored.alpha % 255))
        if via_photo or not self._is_own(painter) or painter.options.result_size(size) != size:
            return self._hide(self._restore(stored, name), painter, name)
        carrier, moments = self._decrypt(stored, name)
        restyled = self._run("restyle", [carrier], moments, painter.codes[0])
        return self._stamped(restyled, size, stored.alpha)

    def _hide(self, photo: Pixels, painter: Painter, name: object) -> Picture:
        photo = visible_only(painter.fit(photo))
        size, side = size_of(photo), self.manifest.side
        layout.check_size(size, name)
        if side and size != (side, side):
            raise UnderpaintError(f"{name}: this model hides only in pictures of {side}x{side}")
        rgb, alpha = split_alpha(photo)
        rgb = self._trimmed(rgb)
        if self._is_own(painter):
            seen = sample(rgb)
            painting, conditioning = self.model.survey(
                seen, full_weight(seen), painter.codes[0], None
            )
            if not is_sampled_whole(size_of(rgb)):
                painting = self._run("paint", [rgb], conditioning)
        else:  # a model that hides in any painting ignores the conditioning
            painting = self._trimmed(split_alpha(painter.paint(photo))[0])
            conditioning = np.zeros(2 * self.manifest.statistics, np.float32)
        return self._stamped(self._run("hide", [rgb, painting], conditioning), size, alpha)

    def _restore(self, stored: Stored, name: object) -> Pixels:
        carrier, moments = self._decrypt(stored, name)
        photo = self._run("restore", [carrier], moments)
        return join_alpha(_grown(photo, size_of(stored.rgb)), stored.alpha)

    def _decrypt(self, stored: Stored, name: object) -> tuple[Pixels, Vector]:
        """The carrier's whole strides, and the means and deviations of the feature in it."""
        if not stamp.is_stamp(mark := layout.read_mark(stored.luma), self.manifest.key):
            whose = "another model hid its photo" if stamp.is_stamp(mark) else ""
            raise NothingHiddenError(f"{name}: {whose or 'nothing hidden here by a trained model'}")
        if not stamp.is_unchanged(stored.rgb):
            if not self.manifest.robust:
                raise DamagedError(
                    f"{name}: changed since it was painted; this model cannot read it"
                )
            log.warning("%s: changed since it was painted, so its photo is only guessed at", name)
        seen = sample(carrier := self._trimmed(stored.rgb))
        return carrier, self.model.run("decrypt", seen, full_weight(seen))

    def _is_own(self, painter: Painter) -> bool:
        """Whether the painter asks for no more than this very model's plain painting."""
        theirs = painter.model.manifest
        is_same = isinstance(theirs, HidingManifest) and theirs.key == self.manifest.key
        is_plain = isinstance(painter.options.stroke, str) and not painter.options.panorama
        return is_same and painter.replaces_pixels and is_plain

    def _run(self, graph: str, pictures: list[Pixels], *vectors: Vector) -> Pixels:
        return tiled(lambda *x: self.model.run(graph, *x, *vectors), self.manifest, *pictures)

    def _trimmed(self, rgb: Pixels) -> Pixels:
        width, height = (side - side % self.manifest.stride for side in size_of(rgb))
        return rgb[:height, :width]

    def _stamped(self, carrier: Pixels, size: tuple[int, int], alpha: Pixels | None) -> Picture:
        rgb = stamp.stamp(_grown(carrier, size), self.manifest.key)
        return Reversible(rgb if alpha is None else np.dstack([rgb, alpha]))


def _grown(rgb: Pixels, size: tuple[int, int]) -> Pixels:
    return np.pad(rgb, [(0, size[1] - rgb.shape[0]), (0, size[0] - rgb.shape[1]), (0, 0)], "edge")
