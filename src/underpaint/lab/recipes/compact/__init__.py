"""Training the compact SCTNet."""
