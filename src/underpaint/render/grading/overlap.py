"""Measuring a grade on what two shots of one scene both show.

Keypoints give a homography, which lays the reference on the photo. Where their patterns then agree,
each place gives one colour before the grade and after it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
lazy import cv2

from underpaint.media.arrays import Pixels, scaled, size_of
from underpaint.render.grading.grade import TO_YIQ, Floats, Grade, basis, fit
from underpaint.render.grading.likeness import levelled

SIDE = 352  # keypoints are found at about this area
KEYPOINTS = 600
FEWEST = 14  # matches that agree on a homography
BORDER = 16  # pixels at each edge that ORB leaves out
CELL = 4  # pixels are averaged in squares of this side, which forgives a slight misalignment
UNSURE, SURE = 0.03, 0.1  # of the photo, in detailed places that agree
OUTLIER = 0.04  # a miss in YIQ that halves a pair's weight


class Keypoints(NamedTuple):
    """A reduced picture with its weight, and ORB's places (n, 2) and descriptors in it."""

    picture: Pixels
    weight: Pixels
    grey: Pixels
    places: Floats
    descriptors: Any


class Overlap(NamedTuple):
    """The YIQ colours (n, 3) of the same places in the photo and the reference."""

    before: Floats
    after: Floats
    weights: Floats
    confidence: float
    """Above 0, up to 1."""


def keypoints(picture: Pixels, weight: Pixels) -> Keypoints:
    size = scaled(size_of(picture), min(SIDE / weight.size**0.5, 1))
    picture, weight = cv2.resize(picture, size), cv2.resize(weight, size)
    found: Any = ()
    grey, descriptors = levelled(picture, size), None
    if min(size) > 4 * BORDER:
        orb = cv2.ORB.create(KEYPOINTS, 1.26, 4, BORDER, patchSize=23, fastThreshold=6)
        found, descriptors = orb.detectAndCompute(grey, weight)
    return Keypoints(picture, weight, grey, np.array([x.pt for x in found], "f"), descriptors)


def find_overlap(photo: Keypoints, reference: Keypoints) -> Overlap | None:
    """What both show, or None if that is nothing for certain."""
    if (homography := _homography(photo, reference)) is None:
        return None
    size = size_of(photo.picture)
    picture, weight, grey = (cv2.warpPerspective(x, homography, size) for x in reference[:3])
    weight = np.minimum(cv2.erode(weight, np.ones((2 * CELL + 1,) * 2, np.uint8)), photo.weight)

    def cells(x: Any) -> Floats:
        small = cv2.resize(x.astype("f"), scaled(size, 1 / CELL), interpolation=cv2.INTER_AREA)
        return np.asarray(small)

    ours, theirs = (x - cv2.blur(x, (3, 3)) for x in (cells(photo.grey), cells(grey)))
    shared, *energies = (cv2.blur(x, (5, 5)) for x in (ours * theirs, ours**2, theirs**2))
    # The constant lets two even areas agree, and the proof leaves those out.
    agreement = ((shared + 2) / np.sqrt((energies[0] + 2) * (energies[1] + 2)) - 0.6).clip(0) / 0.4
    weights = agreement * cells(weight) / 255
    proof = weights[np.minimum(*energies) > 4].sum() / (cells(photo.weight).sum() / 255)
    if proof <= UNSURE:
        return None
    kept = weights > 0
    before, after = (cells(x)[kept] @ TO_YIQ / 255 for x in (photo.picture, picture))
    return Overlap(before, after, weights[kept], float(np.interp(proof, (UNSURE, SURE), (0, 1))))


def measured_grade(overlaps: Sequence[Overlap], prior: Grade) -> Grade:
    """The grade that fits them. Reweighting takes out whatever moved between the shots."""
    parts = zip(*((x.before, x.after, x.weights) for x in overlaps), strict=True)
    before, after, weights = (np.concatenate(part)[::2] for part in parts)
    grade, terms = fit(before, after, weights, prior, 0.01), basis(before)
    for _ in range(3):
        miss = np.square(terms @ grade - after).sum(1) / OUTLIER**2
        grade = fit(before, after, weights / (1 + miss), prior, 0.003)
    return grade


def _homography(photo: Keypoints, reference: Keypoints) -> Any:
    """From the reference's pixels to the photo's, or None."""
    if min(len(photo.places), len(reference.places)) < FEWEST:
        return None
    nearest = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(photo.descriptors, reference.descriptors, 2)
    # Each keypoint of the reference serves once, or a homography could collapse onto it.
    pairs = {a.trainIdx: a.queryIdx for a, b in nearest if a.distance < 0.8 * b.distance}
    if len(pairs) < FEWEST:
        return None
    theirs, ours = reference.places[list(pairs)], photo.places[list(pairs.values())]
    homography, inliers = cv2.findHomography(theirs, ours, cv2.RANSAC, 2.5, maxIters=400)
    return homography if homography is not None and inliers.sum() >= FEWEST else None
