"""Losses on features and on pixels."""
