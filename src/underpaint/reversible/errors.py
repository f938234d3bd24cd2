"""The ways in which a photo may fail to come back."""

from underpaint.errors import UnderpaintError


class NothingHiddenError(UnderpaintError):
    """The picture shows no sign of a hidden photo."""


class DamagedError(UnderpaintError):
    """A photo was hidden here, but too little of it is left."""


class PassphraseError(UnderpaintError):
    """The photo is whole and locked, and the passphrase is missing or wrong."""
