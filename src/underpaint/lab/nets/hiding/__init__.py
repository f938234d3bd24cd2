"""The networks of Self-Contained Stylization via Steganography (Chen et al., 2020)."""
