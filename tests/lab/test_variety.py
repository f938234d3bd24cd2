import numpy as np
from PIL import Image

from underpaint.lab.variety import cut_out


def test_a_cut_out_keeps_some_of_the_photo_on_a_plain_backdrop():
    noise = np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)
    for seed in range(5):
        result = np.asarray(cut_out(Image.fromarray(noise), np.random.default_rng(seed)))
        assert 0.03 < (result == noise).all(2).mean() < 0.6
        assert (result[:, 1:] == result[:, :-1]).all(2).mean() > 0.3
