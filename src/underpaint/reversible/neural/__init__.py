"""Hiding by trained networks, as in Self-Contained Stylization via Steganography."""
