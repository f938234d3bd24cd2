"""The way to hide that needs no model: compressed copies of the photo, in the painting's DCT."""

from dataclasses import dataclass, field

from underpaint.media.arrays import Pixels
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.media.saving import Picture
from underpaint.render.painter import Painter
from underpaint.reversible.dct.payload import Payload
from underpaint.reversible.pictures import Reversible, hide, pack, restore, reveal
from underpaint.reversible.visibility import visible_only
from underpaint.watermark.wiping import wipe


@dataclass(frozen=True)
class DctHider:
    passphrase: str | None = field(repr=False)
    """Locks what is hidden, and opens what was."""

    def check(self, painter: Painter) -> None:
        """It hides in any painting."""

    def hide(self, source: Source, painter: Painter) -> Picture:
        photo = painter.fit(wipe(read_picture(source)))
        return self._carrier(photo, pack(photo, name_of(source)), painter)

    def restore(self, source: Source) -> Picture:
        return restore(source, self.passphrase)

    def restyle(self, source: Source, painter: Painter, via_photo: bool) -> Picture:
        """Always by way of the photo, as nothing else is hidden."""
        photo, payload = reveal(source, self.passphrase)
        # At the same size the hidden bytes pass on untouched, so restyling loses nothing.
        if (fitted := painter.fit(photo)).shape != photo.shape:
            payload = pack(fitted, name_of(source))
        return self._carrier(fitted, payload, painter)

    def _carrier(self, photo: Pixels, payload: Payload, painter: Painter) -> Picture:
        payload = payload.lock(self.passphrase)
        return Reversible(hide(painter.paint(visible_only(photo)), payload), payload)
