"""Pictures, animations and video to and from arrays."""
