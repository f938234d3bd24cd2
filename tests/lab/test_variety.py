import numpy as np
from PIL import Image
from samples import error, photo

from underpaint.lab.variety import cut_out, turned


def test_a_turned_painting_has_no_empty_corners():
    assert np.asarray(turned(Image.new("RGB", (64, 64), "white"), 45)).min() == 255
    assert (
        error(np.asarray(turned(Image.fromarray(photo(64, 64)), 90)), np.rot90(photo(64, 64))) == 0
    )


def test_a_cut_out_keeps_some_of_the_photo_on_a_plain_backdrop():
    noise = np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)
    for seed in range(5):
        result = np.asarray(cut_out(Image.fromarray(noise), np.random.default_rng(seed)))
        assert 0.03 < (result == noise).all(2).mean() < 0.6
        assert (result[:, 1:] == result[:, :-1]).all(2).mean() > 0.3
