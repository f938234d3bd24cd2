import numpy as np
import pytest
from samples import error, photo

from underpaint.media.masks import Mask

LEFT = np.where(np.indices((64, 96))[1] < 48, 255, 0).astype(np.uint8)
RAMP = np.tile(np.linspace(255, 0, 96).astype(np.uint8), (64, 1))
NONE = np.zeros_like(LEFT)
OPAQUE = NONE + 255


def fitted(source):
    return Mask(source).fit((96, 64))


def with_alpha(where, value):
    alpha = OPAQUE.copy()
    alpha[where] = value
    return alpha


@pytest.mark.parametrize(
    "alpha",
    [
        with_alpha(np.s_[5, 5], 254),
        with_alpha(np.s_[0, 0], 0),
        with_alpha(np.s_[:, :], 254),
        np.random.default_rng(0).integers(250, 256, (64, 96), np.uint8),
    ],
    ids=["one-nearly-opaque", "one-clear", "all-nearly-opaque", "noisy"],
)
@pytest.mark.parametrize(
    "colours",
    [[LEFT] * 3, [LEFT, NONE, NONE], [LEFT // 255] * 3, [RAMP] * 3, [NONE] * 3],
    ids=["white", "red", "ones", "gradient", "black"],
)
def test_stray_alpha_does_not_hide_what_the_colours_mark(colours, alpha):
    assert error(fitted(np.dstack([*colours, alpha])), fitted(np.dstack(colours))) < 2


@pytest.mark.parametrize(
    "alpha", [with_alpha(np.s_[:20], 0), with_alpha(np.s_[:, :], 100), RAMP[:, ::-1] // 2 + 128]
)
def test_in_black_and_white_only_what_is_white_and_opaque_is_painted(alpha):
    assert error(fitted(np.dstack([LEFT] * 3 + [alpha])), fitted(np.minimum(LEFT, alpha))) < 1


@pytest.mark.parametrize(
    "colours",
    [
        photo(),
        photo()[..., [1, 1, 1]],
        0 * photo(),
        0 * photo() + 255,
        0 * photo() + np.uint8([0, 0, 90]),
    ],
    ids=["cut-out", "grey-cut-out", "black-ink", "white-ink", "blue-ink"],
)
@pytest.mark.parametrize("alpha", [LEFT, RAMP, with_alpha(np.s_[20:26, 20:26], 0)])
def test_in_a_cut_out_or_one_ink_the_alpha_is_the_mask(colours, alpha):
    assert np.array_equal(fitted(np.dstack([colours, alpha])), fitted(alpha))
