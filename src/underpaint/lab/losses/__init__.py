"""Losses, one method to a file."""
