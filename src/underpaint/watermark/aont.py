"""The all-or-nothing transform (AONT): bytes that say nothing unless all of them are at hand.

This is Rivest's package transform. The data is encrypted under a random key, and the key is masked
with a hash of the whole ciphertext. Whoever lacks n bits of a package has 2^n keys to try.
"""

import hashlib
import os

import numpy as np

DIGEST = 16  # bytes, of a digest and of a key


def stream(seed: bytes, length: int) -> bytes:
    """Pseudorandom bytes (SHAKE-128), the same in every release of every library."""
    return hashlib.shake_128(seed).digest(length)


def digest(data: bytes) -> bytes:
    """The first 16 bytes of SHA-256."""
    return hashlib.sha256(data).digest()[:DIGEST]


def xor(a: bytes, b: bytes) -> bytes:
    """The bitwise XOR of two strings of one length."""
    return (np.frombuffer(a, np.uint8) ^ np.frombuffer(b, np.uint8)).tobytes()


def wrap(data: bytes, length: int, tie: bytes = b"") -> bytes:
    """A package of `length` bytes that holds `data`, padded with zeros, and a 16-byte key.

    `tie` is further data that is not stored, and without which the package does not open.
    """
    # A key derived from the data would let a guess at it be confirmed from any part of the package.
    key = os.urandom(DIGEST)
    masked = xor(data.ljust(length - DIGEST, b"\0"), stream(key, length - DIGEST))
    return masked + xor(key, digest(masked + tie))


def unwrap(package: bytes, tie: bytes = b"") -> tuple[bytes, bytes]:
    """The padded data and the key. Both are noise if any bit of the package has changed."""
    masked = package[:-DIGEST]
    key = xor(package[-DIGEST:].ljust(DIGEST), digest(masked + tie))
    return xor(masked, stream(key, len(masked))), key
