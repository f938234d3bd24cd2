"""Model folders: their manifests, the calls that run them, and the shipped ones."""
