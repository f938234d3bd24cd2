from pathlib import Path

import numpy as np
import pytest
from samples import error, photo, save

from underpaint import Stylizer
from underpaint.media.metadata import SPHERE, read_metadata
from underpaint.render.panoramas import joined, wrapped


def panorama():
    half = photo(200, 200)
    return np.roll(np.hstack([half, half[:, ::-1]]), 70, axis=1)


def seam(pixels):
    """The step from the last column to the first, against the steps beside it."""
    steps = np.abs(np.diff(np.hstack([pixels[:, -12:], pixels[:, :12]]).astype(float), axis=1))
    return steps[:, 11].mean() / np.delete(steps, 11, axis=1).mean()


def test_joining_undoes_wrapping():
    for pixels in (photo(), photo() * np.uint16(257)):
        assert error(joined(wrapped(pixels, 9), 9), pixels) == 0


@pytest.mark.parametrize("method", ["brushwork", "fast"])
def test_the_ends_meet(method):
    stylizer = Stylizer("starry-night", method=method)
    assert seam(stylizer.replace(panorama=True).paint(panorama())) < 1.25
    assert seam(stylizer.paint(panorama())) > 1.3


def test_they_meet_in_a_clip_with_a_mask():
    stylizer = Stylizer("starry-night", method="fast", panorama=True, mask=panorama()[..., 0])
    for frame in stylizer.stream([panorama()] * 2):
        assert (frame.shape, seam(frame) < 1.25) == (panorama().shape, True)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_a_tagged_panorama_is_joined_and_stays_tagged(suffix):
    source = save(panorama(), "a.jpg", xmp=SPHERE.format(400, 200, 200, 0).encode())
    stylizer = Stylizer("starry-night", method="fast")
    assert seam(stylizer.paint(source)) < 1.25
    assert read_metadata(stylizer.write(source, Path(f"b{suffix}"))).panorama_top == 0


def test_a_partial_panorama_is_not_joined():
    xmp = SPHERE.format(400, 200, 200, 0).replace('PanoWidthPixels="400', 'PanoWidthPixels="900')
    assert read_metadata(save(panorama(), "a.jpg", xmp=xmp.encode())).panorama_top is None
