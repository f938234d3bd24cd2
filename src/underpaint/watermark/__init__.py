"""Bits in a picture's pixels: where they go, the marks that tell of them, and wiping them."""
