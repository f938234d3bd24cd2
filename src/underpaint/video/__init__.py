"""Painting clips steadily. All that is carried from one frame to the next lives here."""
