"""The reversible format: a photo hidden in a painting's pixels. docs/formats.md specifies it."""
