"""What is done to a copy's bytes before they are hidden: the lock, and the all-or-nothing wrap."""

import hashlib
import os
import unicodedata

import numpy as np

from underpaint.reversible.errors import PassphraseError

SALT = TAG = DIGEST = 16  # bytes


def stream(seed: bytes, length: int) -> bytes:
    """Bytes that look random, and are the same in every release of every library."""
    return hashlib.shake_128(seed).digest(length)


def xor(a: bytes, b: bytes) -> bytes:
    return (np.frombuffer(a, np.uint8) ^ np.frombuffer(b, np.uint8)).tobytes()


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:DIGEST]


def wrap(data: bytes) -> bytes:
    """A checksum, and a mask that only the whole result lifts: a crop gives away no part of it."""
    key = _digest(data)
    masked = xor(data, stream(key, len(data)))
    return masked + xor(key, _digest(masked))


def unwrap(wrapped: bytes) -> bytes | None:
    """None if any bit has changed."""
    if len(wrapped) <= DIGEST:
        return None
    masked = wrapped[:-DIGEST]
    key = xor(wrapped[-DIGEST:], _digest(masked))
    data = xor(masked, stream(key, len(masked)))
    return data if _digest(data) == key else None


class Lock:
    """AES-GCM under a key from scrypt. A fresh salt gives each photo its own key."""

    OVERHEAD = SALT + TAG

    def __init__(self, passphrase: str, salt: bytes | None = None) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM
        from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

        self._salt = salt or os.urandom(SALT)
        secret = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
        self._cipher = AESGCM(Scrypt(self._salt, 32, n=2**17, r=8, p=1).derive(secret))

    def close(self, data: bytes, layer: int) -> bytes:
        return self._salt + self._cipher.encrypt(layer.to_bytes(12), data, None)

    @classmethod
    def open(cls, locked: bytes, layer: int, passphrase: str | None, name: object) -> bytes:
        from cryptography.exceptions import InvalidTag

        if not passphrase:
            raise PassphraseError(f"{name}: its photo is locked; give the --passphrase")
        try:
            return cls(passphrase, locked[:SALT])._cipher.decrypt(
                layer.to_bytes(12), locked[SALT:], None
            )
        except InvalidTag:
            raise PassphraseError(f"{name}: wrong passphrase") from None
