"""Making the photo mode's networks in models/grade. Run `python -m underpaint.lab.grades`."""
