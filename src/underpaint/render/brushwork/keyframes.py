"""Brushwork that moves with the scene.

A keyframe's painting is warped along the optical flow for a few frames, so its strokes stick to
surfaces and cannot flicker. The next keyframe carries its patches on, paints anew only what the
flow does not explain or has stretched, and is faded in.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from underpaint.media.arrays import Pixels, size_of
from underpaint.render.brushwork.field import Field, grid
from underpaint.render.brushwork.filters import (
    Floats,
    blur,
    channel_sum,
    doubled_angle,
    look_up,
    resized,
    spread,
)
from underpaint.render.brushwork.painting import paint
from underpaint.render.brushwork.synthesis import Earlier
from underpaint.render.brushwork.underpainting import Manner
from underpaint.render.faces import Face, find_faces, overlap
from underpaint.render.renderer import Canvas
from underpaint.render.warping import resized_flow, warped

INTERVAL = 6  # frames between keyframes
URGENT = 0.17  # the share of the picture that is wrong, at which the next one cannot wait
AT_REST = 0.06  # pixels a frame; less flow is noise
NOISE, WRONG = 5, (14, 26)  # levels: changes that are ignored, and those that need new paint
RENEWAL = 0.5  # the share of new paint where the scene has only moved; warping dulls the old
INERTIA = 0.5
WEAR = 0.03  # of a stroke's life, for each keyframe in which it moves; stretching wears it too
NEWCOMER = 0.75  # the confidence that a face needs to join a shot; a false one would pop
FACE_INTERVAL = 2  # keyframes between searches for faces


@dataclass(frozen=True)
class Keyframe:
    """A painted frame, and the way back to it from the latest one. Floats are of the canvas."""

    start: Pixels
    end: Pixels
    """The painting as it is first shown, and by the next keyframe."""
    field: Field
    subject: Floats
    """The recoloured frame that the painting stands for."""
    life: Floats
    """What is left of each stroke's, from about 1."""
    faces: Sequence[Face]
    number: int = 0
    age: int = 0
    """In frames."""
    offsets: Floats | None = None
    """From each pixel of the latest frame to its place in this one."""
    change: Floats | None = None
    """Of the latest frame's colours, beyond what the offsets explain."""

    @classmethod
    def first(cls, canvas: Canvas, subject: Floats, manner: Manner) -> Self:
        """The very painting that a still of the frame gets."""
        painting, field = paint(canvas, faces := find_faces(canvas.view), manner)
        return cls(painting, painting, field, subject, _new_life(subject, 0), faces)

    @property
    def size(self) -> tuple[int, int]:
        return size_of(self.end)

    def follow(
        self, canvas: Canvas, subject: Floats, flow: Floats, manner: Manner, real_time: bool
    ) -> Keyframe:
        """Take the next frame, recoloured, and its flow. Gives itself moved on, or a successor.

        In `real_time` none comes early: the frames that it would cost make the next one urgent too.
        """
        speed = blur(cv2.magnitude(*cv2.split(flow)), 3)
        flow = flow * cv2.merge([np.clip(speed / AT_REST - 1, 0, 1)] * 2)
        offsets = flow if self.offsets is None else flow + warped(self.offsets, flow)
        gap = blur(subject - warped(self.subject, offsets), 1)
        error = np.sqrt(blur(channel_sum(gap * gap), 1.5) / 3)
        change = gap * spread(np.clip(error / NOISE - 1, 0, 1))
        wrong = np.clip((error - WRONG[0]) / (WRONG[1] - WRONG[0]), 0, 1)
        wrong = np.maximum(wrong, _from_outside(offsets))
        moved = replace(self, age=self.age + 1, offsets=offsets, change=change)
        is_due = moved.age >= INTERVAL and (wrong.any() or offsets.any())
        if is_due or (wrong.mean() > URGENT and not real_time):
            return moved._successor(canvas, subject, wrong, manner)
        return moved

    def shown(self) -> Pixels:
        """The latest frame's painting, as a new array."""
        share = min((self.age + 1) / INTERVAL, 1)
        painting = cv2.addWeighted(self.start, 1 - share, self.end, share, 0)
        if self.offsets is None or self.change is None:
            return painting
        size = size_of(painting)
        painting = warped(painting, resized_flow(self.offsets, size), sharp=True)
        change = cv2.resize(self.change.round().astype(np.int16), size)
        return cv2.add(painting, change, dtype=cv2.CV_8U)

    def _successor(self, canvas: Canvas, subject: Floats, wrong: Floats, manner: Manner) -> Self:
        offsets, size = self.offsets, self.field.size
        assert offsets is not None
        assert self.change is not None
        old, number = self.shown(), self.number + 1
        wrong = np.minimum(2 * blur(wrong, 2), 1)
        moved = np.minimum(blur(cv2.magnitude(*cv2.split(offsets)), 2), 1)
        field, strain = _advected(self.field, offsets)
        life = warped(self.life, offsets) - WEAR * moved - strain
        stale = np.maximum(wrong, blur((blur(life, 3) < 0).astype(np.float32), 2))
        inertia = 1 - (1 - INERTIA) * np.minimum(moved + 4 * stale, 1).round()
        faces = _tracked(self.faces, offsets)
        if number % FACE_INTERVAL == 0:
            faces = _merged(faces, find_faces(canvas.view))
        new, field = paint(
            canvas, faces, manner, Earlier(field, resized(old, size), stale, inertia)
        )
        renewed = np.maximum(stale, RENEWAL * moved)
        kept = warped(self.subject, offsets, sharp=True) + self.change
        return type(self)(
            _mixed(old, new, wrong),
            _as_crisp(_mixed(old, new, renewed), new, moved),
            field,
            _mixed(kept, subject, renewed),
            np.where(stale > 0.5, _new_life(subject, number), life),
            faces,
            number,
        )


def _mixed[T: np.generic](old: NDArray[T], new: NDArray[T], share: Floats) -> NDArray[T]:
    share = cv2.resize(share, old.shape[1::-1])
    return cv2.blendLinear(old, new, 1 - share, share)


def _as_crisp(mixed: Pixels, new: Pixels, where: Floats) -> Pixels:
    """Warping and mixing dull the finest marks. Give them the new painting's contrast again."""
    sigma = 0.9 * len(new) / len(where)
    own, theirs = (
        cv2.subtract(x, cv2.GaussianBlur(x, (0, 0), sigma), dtype=cv2.CV_32F)
        for x in (cv2.cvtColor(painting, cv2.COLOR_RGB2GRAY) for painting in (mixed, new))
    )
    has, wanted = (blur(resized(abs(x), size_of(where)), 12) + 0.3 for x in (own, theirs))
    gain = cv2.resize(where * np.clip(wanted / has - 1, 0, 0.5), size_of(new))
    return cv2.add(mixed, spread(gain * own), dtype=cv2.CV_8U)


def _from_outside(offsets: Floats) -> Floats:
    """1 where a pixel has come into the picture."""
    (height, width), (right, down) = offsets.shape[:2], cv2.split(offsets)
    right += np.arange(width, dtype=np.float32) - (width - 1) / 2
    down += np.arange(height, dtype=np.float32)[:, None] - (height - 1) / 2
    return ((abs(right) > width / 2 + 1) | (abs(down) > height / 2 + 1)).astype(np.float32)


def _new_life(subject: Floats, seed: int) -> Floats:
    """Uneven, so that strokes are renewed a few at a time."""
    height, width = subject.shape[:2]
    cells = np.random.default_rng(seed).uniform(0.5, 1.5, (height // 40 + 2, width // 40 + 2))
    return cv2.resize(cells.astype(np.float32), (width, height))


def _advected(field: Field, offsets: Floats) -> tuple[Field, Floats]:
    """The field moved and turned with the scene, and how much that stretches each place."""
    smooth = blur(offsets, 3)
    across, down = (
        doubled_angle(cv2.Sobel(smooth, cv2.CV_32F, *order, scale=1 / 8))
        for order in ((1, 0), (0, 1))
    )
    likeness = 1 + (across - 1j * down) / 2  # the turn and zoom; the rest is shear
    strain = abs(abs(likeness) - 1) + abs(across + 1j * down) / 2
    nodes = grid(field.size, field.spacing)
    moved = field.at(nodes + look_up(doubled_angle(offsets), nodes), field.spacing)
    turns = look_up(likeness, nodes) + np.complex64(1e-6)
    return replace(moved, turn=moved.turn * turns / abs(turns)), strain


def _tracked(faces: Sequence[Face], offsets: Floats) -> list[Face]:
    """Where the faces have moved to. They grow less sure, unless they are found again."""
    size, tracked = np.array(size_of(offsets)), []
    for face in faces:
        place = np.array(complex(*size * (face.x, face.y)), np.complex64)
        x, y = ((face.x, face.y) - look_up(offsets, place) / size).tolist()
        if face.confidence > 0.25 and 0 <= x <= 1 and 0 <= y <= 1:
            tracked.append(replace(face, x=x, y=y, confidence=0.85 * face.confidence))
    return tracked


def _merged(tracked: Sequence[Face], found: Sequence[Face]) -> list[Face]:
    """A face that is found again keeps its box while that fits, so that its paint stays."""
    faces = []
    for face in found:
        known = max(tracked, key=lambda other: overlap(face, other), default=None)
        fit = overlap(face, known) if known else 0
        if known and fit > 0.6:
            faces.append(replace(known, confidence=face.confidence))
        elif fit > 0.2 or face.confidence >= NEWCOMER:
            faces.append(face)
    return faces + [x for x in tracked if all(overlap(x, face) < 0.2 for face in faces)]
