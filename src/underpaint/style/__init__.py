"""Styles: analysed from pictures, saved, shipped under names, and mixed."""
