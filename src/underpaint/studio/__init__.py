"""The studio: a local page over the public API. Only this package listens."""
