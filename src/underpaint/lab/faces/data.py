"""Labelled photos, and the augmented crops and targets that the detector learns from."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from underpaint.render.faces import GREY, STRIDE

type Array = NDArray[Any]

CROP = 96  # the side of a training crop
SMALLEST, LARGEST = 7, 80  # faces of other sizes, in pixels, count neither for nor against


@dataclass(frozen=True)
class Photo:
    """A picture and its labels."""

    pixels: Array  # uint8 RGB
    faces: Array  # (N, 4): centre x, centre y, width and height, in pixels
    confidence: Array  # (N,): the labeller's, from 0 to 1

    def part(self, centre: Array, before: Array, after: Array) -> tuple[Photo, Array]:
        """What lies within those (x, y) distances of `centre`, and where `centre` is in it."""
        first, last = (
            np.maximum(centre - before, 0).astype(int),
            np.ceil(centre + after).astype(int),
        )
        pixels = self.pixels[first[1] : last[1], first[0] : last[0]]
        faces = self.faces - [*first, 0, 0]
        kept = ((faces[:, :2] > 0) & (faces[:, :2] < pixels.shape[1::-1])).all(1)
        return Photo(pixels, faces[kept], self.confidence[kept]), centre - first


@dataclass(frozen=True)
class View:
    """Where a crop is taken: its middle in the photo, and its magnification."""

    photo: Photo
    centre: Array
    zoom: float


def load(folder: Path, labels: Path, held_out: bool | None = None) -> list[Photo]:
    """The folder's photos: the tenth that is held out of training, the rest, or with None all.

    `labels` is JSON that maps a file's name to its boxes, each left, top, right and bottom as
    fractions, then an optional confidence. A photo that it does not name has no face.
    """
    boxes, photos = json.loads(labels.read_text()), []
    for path in sorted(folder.iterdir()):
        if held_out in (None, zlib.crc32(path.name.encode()) % 10 == 0):
            with Image.open(path) as image:
                pixels, size = np.asarray(image.convert("RGB")), image.size
            rows = np.reshape([[*box, 1][:5] for box in boxes.get(path.name, [])], (-1, 5))
            first, last = rows[:, :2] * size, rows[:, 2:4] * size
            photos.append(Photo(pixels, np.hstack([(first + last) / 2, last - first]), rows[:, 4]))
    return photos


def sizes(faces: Array) -> Array:
    """The geometric mean of each face's width and height."""
    return np.sqrt(faces[..., 2] * faces[..., 3])


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def face_view(photo: Photo, face: Array, random: Generator) -> View:
    """A view of one face at a random size. Some are cut out closely, like a tight portrait."""
    size = float(sizes(face))
    largest = np.clip(1.8 * size, 10, 0.9 * LARGEST)  # enlarged further, a face is only a blur
    zoom = log_uniform(random, np.clip(size / 5, 8, 20), largest) / size
    centre = face[:2]
    if size * zoom > 20 and random.random() < 0.25:
        photo, centre = photo.part(centre, *face[2:] * random.uniform(0.38, 1.1, (2, 2)))
    slack = max(8, (CROP - 1.3 * size * zoom) / 2)
    return View(photo, centre + random.uniform(-slack, slack, 2) / zoom, zoom)


def any_view(photo: Photo, random: Generator) -> View:
    """A view of a random place, mostly near the photo's own scale, where most cells are."""
    zoom = log_uniform(random, *((0.5, 1.8) if random.random() < 0.6 else (0.15, 0.6)))
    centre = random.uniform(0.1, 0.9, 2) * photo.pixels.shape[1::-1]
    if random.random() < 0.2:  # or any small picture would pass for a tight portrait
        photo, centre = photo.part(centre, *random.uniform(10, 40, (2, 2)) / zoom)
    return View(photo, centre, zoom)


def crop(view: View, random: Generator) -> tuple[Array, Array]:
    """The view, randomly turned, mirrored and lit: uint8 (CROP, CROP, 3), and its faces."""
    angle = np.radians(random.normal(0, random.choice([5, 20, 45], p=[0.5, 0.35, 0.15])))
    stretch = log_uniform(random, 0.9, 1.1)
    scale = view.zoom * np.array([stretch, 1 / stretch])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * scale * [random.choice([-1, 1]), 1]
    shift = CROP / 2 - linear @ view.centre
    faces = np.hstack([view.photo.faces[:, :2] @ linear.T + shift, view.photo.faces[:, 2:] * scale])

    source = view.photo.pixels
    step = min(max(1, int(1.3 / view.zoom)), *source.shape[:2])  # warping alone would alias
    source = cv2.resize(source, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    # OpenCV counts from the middle of the first pixel, and boxes from its corner.
    matrix = np.column_stack([linear * step, shift + linear.sum(1) * step / 2 - 0.5])
    x = cv2.warpAffine(source, matrix, (CROP, CROP), borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(np.ones(source.shape[:2], np.uint8), matrix, (CROP, CROP))

    seen = faces[(np.abs(faces[:, :2] - CROP / 2) < CROP / 2).all(1)]
    # Without a face the same is done to some other spot, or its traces would give faces away.
    spot = random.choice(seen) if len(seen) else random.uniform((8, 8, 10, 10), (88, 88, 50, 60))
    if random.random() < 0.3:
        _cover(x, spot, turn, random)
    x = x.astype(np.float32) / 255
    if random.random() < 0.35:
        x = _darken_skin(x, spot, random)
    pixels = cv2.convertScaleAbs(_relight(x, random), alpha=255)
    pixels[inside == 0] = GREY
    return pixels, faces


def _cover(pixels: Array, face: Array, turn: Array, random: Generator) -> None:
    """Draw a hat, dark glasses or some other obstacle over the face, in place."""
    hat = [(0, -0.5, random.uniform(0.55, 0.9), random.uniform(0.2, 0.35))]
    glasses = [(side, -0.1, 0.2, 0.1) for side in (-0.22, 0.22)]
    other = [(*random.uniform(-0.6, 0.6, 2), *random.uniform(0.1, 0.35, 2))]
    shapes, brightest = ((hat, 255), (glasses, 70), (other, 255))[random.integers(3)]
    colour = (random.uniform(0, brightest) * random.uniform(0.6, 1, 3)).tolist()
    angle = float(np.degrees(np.arctan2(turn[1, 0], turn[0, 0])))
    for shape in np.array(shapes):
        centre, axes = face[:2] + turn @ (shape[:2] * face[2:]), 2 * shape[2:] * face[2:]
        cv2.ellipse(pixels, (centre.tolist(), axes.tolist(), angle), colour, -1, cv2.LINE_AA)


def _darken_skin(x: Array, face: Array, random: Generator) -> Array:
    """Darken all that is near the face and of its hue, so that neck and hands follow."""
    soft = cv2.blur(x, (3, 3)) + 0.05
    hue = soft / cv2.transform(soft, np.ones((3, 3)))
    column, row = face[:2].astype(int)
    skin = hue[max(0, row - 2) : row + 3, max(0, column - 2) : column + 3].mean((0, 1))
    alike = np.exp(-cv2.transform(np.square(hue - skin), np.ones((1, 3))) / 0.08**2)
    across, down = np.exp(-np.square((np.arange(CROP) - face[:2, None]) / (1.5 * face[2:, None])))
    weight = (alike * np.outer(down, across))[..., None].astype(np.float32)
    dark = random.uniform(0.25, 0.7) * x ** random.uniform(1, 1.6)
    return x + weight * (dark - x)


def _relight(x: Array, random: Generator) -> Array:
    """Random saturation, white balance, exposure, contrast, blur and noise, in [0, 1]."""
    saturation = 0 if random.random() < 0.15 else log_uniform(random, 0.5, 1.5)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    gain = log_uniform(random, *((0.2, 0.7) if random.random() < 0.2 else (0.7, 1.3)))
    cast = np.exp(random.normal(0, random.choice([0.02, 0.08, 0.25], p=[0.5, 0.4, 0.1]), (3, 1)))
    x = cv2.transform(x ** log_uniform(random, 0.65, 1.6), gain * cast * mix)
    if random.random() < 0.2:
        haze = random.uniform(0, 0.4)
        x = x * (1 - haze) + haze * random.random()
    if random.random() < 0.4:  # a negative amount sharpens
        x = x + random.uniform(-1.2, 1) * (cv2.GaussianBlur(x, (5, 5), 1) - x)
    if random.random() < 0.25:
        x = x + random.uniform(0, 0.03) * random.standard_normal((CROP, CROP, 1), np.float32)
    return x.clip(0, 1)


def targets(faces: Array) -> Array:
    """(6, cells, cells): what `Detector` should give, with heat for its logit, then a weight."""
    cells = np.stack(np.meshgrid(*2 * [np.arange(CROP // STRIDE) + 0.5]))
    maps = np.zeros((6, *cells.shape[1:]), np.float32)
    maps[5] = 1
    for face in faces / STRIDE:
        offset, size = face[:2, None, None] - cells, float(sizes(face))
        distance = np.square(offset).sum(0)
        if SMALLEST <= size * STRIDE <= LARGEST and distance.min() <= 0.5:
            heat = np.exp((distance.min() - distance) / (2 * max(0.45, size / 6) ** 2))
            box = np.broadcast_to(np.log(face[2:, None, None]), offset.shape)
            np.copyto(maps[:5], np.concatenate([heat[None], offset, box]), where=heat > maps[0])
        else:
            maps[5, distance < max(1, size / 2) ** 2] = 0
    return maps
