"""Hiding a photo in its painting, and getting it back. This is the package's whole interface.

There are two ways: `dct` needs no model, and `neural` uses one that was trained to hide.
"""

from typing import Protocol

from underpaint.errors import UnderpaintError
from underpaint.media.memory import buffered
from underpaint.media.metadata import read_metadata
from underpaint.media.outputs import Location
from underpaint.media.pictures import Source
from underpaint.media.saving import Picture
from underpaint.models.manifest import HidingManifest
from underpaint.models.model import Model, load_model
from underpaint.render.painter import Painter
lazy from underpaint.reversible.dct.hider import DctHider
lazy from underpaint.reversible.neural.hider import NeuralHider
lazy from underpaint.reversible.pictures import Hidden, check_format, inspect

__all__ = ["Hidden", "Hider", "check_format", "choose_hider", "inspect", "restore"]


class Hider(Protocol):
    """One way to hide. Saving a picture that it gives checks that the photo can be read back."""

    def check(self, painter: Painter) -> None:
        """Raise `UnderpaintError` if it cannot hide in that painter's paintings."""

    def hide(self, source: Source, painter: Painter) -> Picture:
        """Paint a photo, and hide the photo in the painting."""

    def restore(self, source: Source) -> Picture:
        """The photo that a picture holds."""

    def restyle(self, source: Source, painter: Painter, via_photo: bool) -> Picture:
        """Paint anew the photo that a picture holds, and hide it again."""


def choose_hider(model: Model, hider: Model | None, passphrase: str | None) -> Hider:
    """The way of `hider` if one is given, else that of `model` if it hides, else the DCT."""
    _check_type(passphrase)
    if passphrase == "":
        raise UnderpaintError("the passphrase is empty")
    if hider is None and isinstance(model.manifest, HidingManifest):
        hider = model
    if hider is None:
        return DctHider(passphrase)
    if passphrase:
        raise UnderpaintError("a trained model cannot lock its photo with a passphrase")
    return NeuralHider(hider)


def restore(
    source: Source, passphrase: str | None = None, *, model: Model | Location | None = None
) -> Picture:
    """The photo in a reversible picture; by `model`, if that is a trained model which hid it.

    Raises `NothingHiddenError`, `DamagedError` or `PassphraseError` rather than give a wrong one.
    Only a model that learned to read changed pictures guesses at one, and logs a warning.
    """
    _check_type(passphrase)
    loaded = None if model is None else load_model(model)
    hider: Hider = DctHider(passphrase)
    if loaded and isinstance(loaded.manifest, HidingManifest):
        hider = NeuralHider(loaded)
    return hider.restore(source := buffered(source)).tagged(read_metadata(source))


def _check_type(passphrase: object) -> None:
    if not isinstance(passphrase, str | None):
        raise UnderpaintError(f"a passphrase is a str, not {type(passphrase).__name__}")
