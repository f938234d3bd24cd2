"""Recipes: what is trained, on which data, towards what."""
