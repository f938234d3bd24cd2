"""Video through PyAV, which is slow to import, so only `formats` is loaded without one."""
