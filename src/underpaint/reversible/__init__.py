"""Reversible paintings: the photo hidden in the painted pixels."""
