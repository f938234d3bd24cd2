"""Training the steganography paper's two models."""
