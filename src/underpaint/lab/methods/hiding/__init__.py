"""What the two models of Self-Contained Stylization via Steganography (Chen et al., 2020) share."""
