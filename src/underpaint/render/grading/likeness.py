"""What kind of scene a picture shows, whatever its colours, by the network in models/grade."""

import functools
from typing import NamedTuple

import numpy as np
lazy import cv2

from underpaint.engines.openvino import Graph
from underpaint.media.arrays import Pixels
from underpaint.models.folder import SHIPPED
from underpaint.render.grading.grade import Floats

NETWORK = SHIPPED / "grade" / "scene.onnx"
SIDE = 224
UNLIKE, ALIKE = 0.36, 0.45  # cosines that about 4% and 1% of unrelated pairs pass
PEOPLE = (0.2, 0.45)  # scores that 20% and 4% of photos without a face pass


class Subject(NamedTuple):
    embedding: Floats
    """A unit vector."""
    people: float
    """From 0, to 1 if there are surely people large enough to be looked at."""


def subject_of(picture: Pixels, weight: Pixels) -> Subject:
    """What the picture shows where `weight`, uint8 (H, W), is above 0."""
    shown = picture if weight.all() else np.where(weight[..., None] > 0, picture, np.uint8(128))
    (found,) = _graph()(network_input(shown))[0]
    embedding, people = found[:-1], float(np.interp(found[-1], PEOPLE, (0, 1)))
    return Subject(embedding / np.linalg.norm(embedding), people)


def likeness(one: Subject, other: Subject) -> float:
    """From 0 for unlike scenes, to 1 for two of a kind, such as two lakes."""
    return float(np.interp(one.embedding @ other.embedding, (UNLIKE, ALIKE), (0, 1)))


def levelled(picture: Pixels, size: tuple[int, int]) -> Pixels:
    """In grey at that size, with its histogram half equalised, so that a grade hardly shows."""
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    return np.asarray(grey // 2 + cv2.equalizeHist(grey) // 2)


def network_input(picture: Pixels) -> Pixels:
    return np.dstack([levelled(picture, (SIDE, SIDE))] * 3)[None]


def prepare() -> None:
    """Compile the network now, which a spare thread can do ahead of the first `subject_of`."""
    _graph().prepare((SIDE, SIDE))


@functools.cache
def _graph() -> Graph:
    return Graph(NETWORK, exact=True)
