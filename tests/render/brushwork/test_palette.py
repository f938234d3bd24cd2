import numpy as np
import pytest
from samples import error, photo

from underpaint.render.brushwork.filters import to_lab, to_rgb
from underpaint.render.brushwork.palette import ColourMap, sliced_transport

LAB, EVERYWHERE = to_lab(photo()), np.ones((64, 96), np.float32)


def palette_of(lab):
    return np.random.default_rng(0).choice(lab.reshape(-1, 3), 4096)


def test_lab_has_its_usual_units():
    rgb = np.array([[[0, 0, 0], [255, 255, 255], [255, 0, 0]]], np.uint8)
    assert error(to_lab(rgb), [[[0, 0, 0], [100, 0, 0], [53.2, 80.1, 67.2]]]) < 0.1
    assert error(to_rgb(to_lab(rgb)), rgb) < 0.5


def test_transport_to_a_shifted_cloud_is_the_shift():
    rng, shift = np.random.default_rng(0), np.array([20, -10, 5], np.float32)
    source = 10 * rng.standard_normal((2000, 3), np.float32)
    assert error(sliced_transport(source, rng.permutation(source) + shift, rng), source + shift) < 1


def test_a_picture_s_own_palette_leaves_it_as_it_is():
    assert error(ColourMap.fit(LAB, EVERYWHERE, palette_of(LAB))(LAB), LAB) < 2.5


def test_a_picture_takes_the_palette_and_keeps_light_above_dark():
    palette = palette_of(to_lab(photo(name="starry_night")))
    mapped = ColourMap.fit(LAB, EVERYWHERE, palette)(LAB).reshape(-1, 3)
    assert error(*(np.percentile(x, (10, 50, 90), 0) for x in (mapped, palette))) < 4
    assert np.corrcoef(mapped[:, 0], LAB[..., 0].ravel())[0, 1] > 0.8


def test_what_has_no_weight_takes_none_of_the_palette():
    palette, weight, other = palette_of(LAB), EVERYWHERE.copy(), LAB.copy()
    weight[:, 48:], other[:, 48:] = 0, (50, -60, 60)
    assert np.array_equal(*(ColourMap.fit(x, weight, palette).table for x in (LAB, other)))


@pytest.mark.parametrize("lightness", [5, 50, 95])
def test_grain_is_not_drawn_out_over_the_palette(lightness):
    grain = np.random.default_rng(0).normal((lightness, 0, 0), 0.5, LAB.shape).astype(np.float32)
    mapped = ColourMap.fit(grain, EVERYWHERE, palette_of(LAB))(grain)[..., 0]
    assert mapped.std() < 2
    assert np.mean(LAB[..., 0] < mapped.mean()) == pytest.approx(lightness / 100, abs=0.2)
