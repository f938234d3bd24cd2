"""Training, export and evaluation. Everything here needs the `train` extra."""

lazy from underpaint.lab.losses.ccpl import CCPL

__all__ = ["CCPL"]
