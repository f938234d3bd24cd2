import numpy as np
import pytest
from samples import error, photo

from underpaint.render.brushwork import patches
from underpaint.render.brushwork.field import Field, grid

ATLAS, SIZE = photo(64, 64), (20, 14)


def field(origin, turn=1, spacing=3):
    """Of one patch over the whole canvas, whose top left corner lies at `origin` in the atlas."""
    nodes = grid(SIZE, spacing)
    turns = np.full_like(nodes, turn)
    return Field(np.complex64(origin) + turns * nodes, turns, SIZE, spacing)


def test_a_grid_reaches_the_far_edges():
    assert grid((5, 3), 3).tolist() == [[0, 3, 6], [3j, 3 + 3j, 6 + 3j]]


@pytest.mark.parametrize("sharpness", [1, 2])
def test_patches_that_agree_vote_for_an_exact_copy(sharpness):
    assert np.array_equal(field(7 + 30j).vote(ATLAS, 1, SIZE, sharpness), ATLAS[30:44, 7:27])


def test_a_turned_patch_shows_the_atlas_turned():
    assert np.array_equal(field(40 + 10j, 1j).vote(ATLAS, 1, SIZE), np.rot90(ATLAS[10:30, 26:40]))


def test_a_vote_at_twice_the_size_copies_from_an_atlas_of_twice_the_size():
    assert np.array_equal(field(3 + 5j).vote(ATLAS, 2, (40, 28)), ATLAS[10:38, 6:46])


def test_patches_that_differ_fade_into_each_other():
    atlas = np.zeros((64, 64, 3), np.uint8)
    atlas[32:] = 200
    mixed = field(5 + 5j, spacing=4).where(grid(SIZE, 4).real <= 8, field(5 + 40j, spacing=4))
    assert mixed.vote(atlas, 1, SIZE)[0, 7:13, 0].tolist() == [0, 25, 75, 125, 175, 200]


def test_a_field_on_another_grid_shows_the_same_and_a_moved_one_moves():
    coarse = field(40 + 10j, 1j, spacing=5)
    fine, moved = (coarse.at(grid(SIZE, 2) + shift, 2) for shift in (0, 3))
    assert np.array_equal(fine.vote(ATLAS, 1, SIZE), coarse.vote(ATLAS, 1, SIZE))
    assert np.array_equal(moved.vote(ATLAS, 1, SIZE)[:, :-3], coarse.vote(ATLAS, 1, SIZE)[:, 3:])


def places(*values):
    return np.array(values, np.complex64)


@pytest.mark.parametrize("turn", [1, 1j, -1, 0.6 + 0.8j])
def test_a_patch_is_read_round_its_centre_and_turned(turn):
    down, across = np.indices((32, 32))
    ramps = patches.oversampled((8 * np.dstack([across, down, 0 * down])).astype(np.uint8))
    (patch,) = patches.extract(ramps, places(10.5 + 20.5j), places(turn))
    red, green = patch.reshape(len(patches.TAPS), -1).T[:2] / 8
    assert error(red, (10 + turn * patches.TAPS).real) < 0.3
    assert error(green, (20j + turn * patches.TAPS).imag) < 0.3


def test_a_plain_patch_has_no_contrast_and_twice_the_pattern_four_times_as_much():
    centres = places(*np.random.default_rng(0).uniform(8, 56, (300, 2)) @ (1, 1j))
    turns, faint = np.ones_like(centres), ATLAS // 2
    projection = patches.fit_projection(patches.extract(patches.oversampled(ATLAS), centres, turns))
    plain, single, double, lighter = (
        patches.contrast(
            patches.describe(patches.oversampled(x), centres, turns, projection)
        ).mean()
        for x in (np.full_like(ATLAS, 90), faint, 2 * faint, faint + 100)
    )
    assert plain < 0.01
    assert (double / single, lighter / single) == pytest.approx((4, 1), rel=0.02)


def test_higher_paint_covers_lower():
    atlas = np.zeros((8, 32, 4), np.uint8)
    atlas[:, 16:] = 255  # white and high, beside black and low
    source = np.array([[4 + 4j, 26 + 4j]] * 2, np.complex64)
    field = Field(source, np.ones_like(source), (3, 3), 3)
    assert field.vote(atlas[..., :3].copy(), 1, (3, 3))[1, 1, 0] in (127, 128)
    assert field.vote(atlas, 1, (3, 3)).min() > 250
