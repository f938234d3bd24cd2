"""Encrypting a hidden copy with a passphrase."""

import os
import unicodedata

lazy from cryptography.exceptions import InvalidTag
lazy from cryptography.hazmat.primitives.ciphers.aead import AESGCM
lazy from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from underpaint.reversible.errors import PassphraseError

SALT = TAG = 16  # bytes


class Lock:
    """AES-GCM under a key from scrypt. A fresh salt gives each photo its own key."""

    OVERHEAD = SALT + TAG

    def __init__(self, passphrase: str, salt: bytes | None = None) -> None:
        self._salt = salt or os.urandom(SALT)
        secret = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
        self._cipher = AESGCM(Scrypt(self._salt, 32, n=2**17, r=8, p=1).derive(secret))

    def encrypt(self, data: bytes, layer: int) -> bytes:
        """The salt and the ciphertext. The layer's number is the nonce, so use each only once."""
        return self._salt + self._cipher.encrypt(layer.to_bytes(12), data, None)

    @classmethod
    def decrypt(cls, locked: bytes, layer: int, passphrase: str | None, name: object) -> bytes:
        """Undo `encrypt`. Raises `PassphraseError` if the passphrase is missing or wrong."""
        if not passphrase:
            raise PassphraseError(f"{name}: its photo is locked; give the --passphrase")
        try:
            return cls(passphrase, locked[:SALT])._cipher.decrypt(
                layer.to_bytes(12), locked[SALT:], None
            )
        except InvalidTag:
            raise PassphraseError(f"{name}: wrong passphrase") from None
