"""Recall and false finds of an exported detector, as `find_faces` runs it."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from underpaint.lab.faces.data import Photo, sizes
from underpaint.media.arrays import size_of
from underpaint.render.faces import THRESHOLD, Face, find_faces, overlap

MATCH = 0.3  # the least intersection over union of a find and its label
BANDS = (0, 2, 4, 8, 16)  # where each band of face sizes begins, in per cent of the longer side


def score(
    network: Path, photos: list[Photo], threshold: float = THRESHOLD
) -> dict[str, tuple[float, int]]:
    """By name, a mean and the number of faces or photos that it is taken over."""
    results = defaultdict(list)
    for photo in photos:
        size, found = size_of(photo.pixels), find_faces(photo.pixels, threshold, network)
        labels = [Face(x, y, w, h, 1) for x, y, w, h in photo.faces / (size * 2)]
        for label, share in zip(labels, 100 * sizes(photo.faces) / max(size), strict=True):
            band = max(start for start in BANDS if start <= share)
            hit = any(overlap(label, face) >= MATCH for face in found)
            results[f"recall, band from {band:2}%"].append(float(hit))
        false = sum(all(overlap(label, face) < MATCH for label in labels) for face in found)
        results[f"false finds per photo {'with' if labels else 'without'} faces"].append(false)
    return {name: (fmean(values), len(values)) for name, values in sorted(results.items())}
