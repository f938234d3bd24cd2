import numpy as np
import pytest
from samples import photo

from underpaint.render.grain import grain


def roughness(pixels):
    return np.abs(np.diff(pixels[::4, ::4].astype(int), axis=1)).mean()


def test_a_clear_sky_gets_strokes_in_a_still_and_stays_calm_in_a_clip(stylizer):
    picture = photo(256, 384).copy()
    picture[:192] = 120, 160, 220
    still, frame = stylizer.paint(picture), next(stylizer.stream([picture]))
    assert roughness(still[:128]) > 2 > 1 > roughness(frame[:128])
    assert np.array_equal(still, stylizer.paint(picture))


@pytest.mark.parametrize("shape", [(1, 1), (5000, 2), (3, 5000), (1500, 1500)])
def test_grain_has_any_shape_and_is_never_all_zero(shape):
    noise = grain(np.empty((*shape, 0)))
    assert noise.shape == shape
    assert (noise[0] != 128).any()
