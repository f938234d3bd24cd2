"""Training, export and evaluation: the `train` extra, and the only importer of torch."""

from underpaint.lab.losses.ccpl import CCPL

__all__ = ["CCPL"]
