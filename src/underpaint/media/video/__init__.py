"""Video through PyAV, which is slow to import, so only a video brings this package in."""
