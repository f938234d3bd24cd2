"""Training, export and scoring of the face detector: `python -m underpaint.lab.faces --help`."""
