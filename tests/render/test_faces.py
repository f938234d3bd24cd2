import numpy as np
import pytest
from PIL import Image
from samples import photo

from underpaint.render.faces import Face, find_faces, overlap

ASTRONAUT = Face(0.438, 0.232, 0.175, 0.22, 1)  # model-labelled


def portrait(side=256):
    return photo(side, side, "astronaut")


def best_overlap(picture, wanted=ASTRONAUT):
    return max((overlap(face, wanted) for face in find_faces(picture)), default=0)


def test_overlap_by_hand():
    assert overlap(Face(1, 1, 2, 2, 1), Face(2, 1, 2, 2, 1)) == pytest.approx(1 / 3)
    assert overlap(Face(1, 1, 2, 2, 1), Face(1, 1, 1, 1, 1)) == pytest.approx(1 / 4)
    assert overlap(Face(1, 1, 2, 2, 1), Face(4, 4, 2, 2, 1)) == 0


def test_a_face_is_found_once_and_alike_every_time():
    found = find_faces(portrait())
    assert overlap(found[0], ASTRONAUT) > 0.6
    assert sum(overlap(face, ASTRONAUT) > 0.1 for face in found) == 1
    assert find_faces(portrait()) == found


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x // 5,
        lambda x: x[..., [1, 1, 1]],
        lambda x: x.astype(np.uint16) * 257,
        lambda x: np.dstack([x, np.full(x.shape[:2], 255, np.uint8)]),
    ],
    ids=["dim", "grey", "16-bit", "alpha"],
)
def test_light_colour_and_layout_do_not_hide_a_face(change):
    assert best_overlap(change(portrait())) > 0.5


@pytest.mark.parametrize("angle", [-35, 35])
def test_a_tilted_face_is_found(angle):
    centre = 256 * ASTRONAUT.x, 256 * ASTRONAUT.y
    tilted = Image.fromarray(portrait()).rotate(angle, Image.Resampling.BICUBIC, center=centre)
    assert best_overlap(np.asarray(tilted)) > 0.5


@pytest.mark.parametrize(("width", "height"), [(1200, 800), (800, 1200), (1200, 300)])
def test_a_face_of_two_per_cent_is_found_in_its_place(width, height):
    scene = photo(width, height, "rocket")
    scene[-128:, -128:] = portrait(128)
    x, y = 1 - 128 * (1 - ASTRONAUT.x) / width, 1 - 128 * (1 - ASTRONAUT.y) / height
    wanted = Face(x, y, 128 * ASTRONAUT.width / width, 128 * ASTRONAUT.height / height, 1)
    assert best_overlap(scene, wanted) > 0.4


def test_a_face_that_fills_the_frame_is_found():
    assert best_overlap(portrait(512)[62:176, 179:269], Face(0.5, 0.5, 1, 1, 1)) > 0.5


def test_a_face_under_transparency_is_not_found():
    assert find_faces(np.dstack([portrait(), np.zeros((256, 256), np.uint8)])) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (3, 2), (577, 577), (419, 576)])
@pytest.mark.parametrize("shade", [0, 180, 255])
def test_an_empty_picture_of_any_size_has_no_face(shape, shade):
    assert find_faces(np.full((*shape, 3), shade, np.uint8)) == []


def test_a_cup_that_fills_the_picture_is_no_face():
    assert find_faces(photo(600, 400)) == []
