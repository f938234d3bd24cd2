import numpy as np
from PIL import Image
from samples import error, load, photo, psnr, save

from underpaint.reversible.dct.sharpening import sharpen


def test_the_painting_gives_detail_back_and_a_flat_one_takes_none():
    original = photo(384, 256)
    copy = load(save(original, "copy.avif", quality=20))
    negative = np.array(Image.fromarray(255 - original).convert("L").convert("RGB"))
    assert psnr(sharpen(copy, negative), original) > psnr(copy, original) + 0.5
    assert error(sharpen(copy, np.zeros_like(copy)), copy) == 0
