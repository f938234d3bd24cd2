"""Training, export and the baseline: the `train` extra, and the only importer of torch."""
