"""Measuring speed and memory, for `underpaint bench`."""
