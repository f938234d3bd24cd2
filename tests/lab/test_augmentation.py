import numpy as np
from PIL import Image

from underpaint.lab.augmentation import cut_out_sometimes


def test_a_cut_out_keeps_some_of_the_photo_on_a_plain_backdrop():
    noise = np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)
    for seed in range(5):
        rng = np.random.default_rng(seed)
        result = np.asarray(cut_out_sometimes(lambda: Image.fromarray(noise), rng, share=1))
        assert 0.03 < (result == noise).all(2).mean() < 0.6
        assert (result[:, 1:] == result[:, :-1]).all(2).mean() > 0.3
