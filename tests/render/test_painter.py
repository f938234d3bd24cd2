from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from samples import error, photo, save

from underpaint import Stylizer, UnderpaintError

PHOTO = photo(192, 128)
LEFT = np.zeros((128, 192), np.uint8)
LEFT[:, :96] = 255


def painted(style, **options):
    return Stylizer(style, **options).paint(PHOTO)


@pytest.mark.parametrize(("method", "unevenness"), [("fast", 1.1), ("brushwork", 1.6)])
def test_strength_goes_evenly_from_the_input_to_the_painting(style, method, unevenness):
    """Brushwork is no plain mix: a weak painting keeps closer to the photo's outlines."""
    steps = [painted(style, method=method, strength=s) for s in (0, 0.25, 0.5, 0.75, 1)]
    assert np.array_equal(steps[0], PHOTO)
    gaps = [error(a, b) for a, b in pairwise(steps)]
    assert 2 < min(gaps) <= max(gaps) < unevenness * min(gaps)


def test_styles_mix_by_weight(style, other_style, method):
    first, second = (painted(s, method=method) for s in (style, other_style))
    assert error(painted([style, other_style], weights=[2, 0], method=method), first) < 1
    mixes = [
        painted([style, other_style], weights=w, method=method) for w in ([3, 1], None, [1, 3])
    ]
    distances = [error(mix, first) for mix in (*mixes, second)]
    assert distances == sorted(distances)


def test_a_mask_paints_its_part_with_a_soft_edge(style, method):
    wide = photo(768, 512)
    result = Stylizer(style, mask=LEFT, method=method).paint(wide)
    assert np.array_equal(result[:, 410:], wide[:, 410:])
    inside, edge = (error(result[:, x], wide[:, x]) for x in (370, 384))
    assert 0.25 * inside < edge < 0.75 * inside


@pytest.mark.parametrize(
    "form",
    [
        lambda: LEFT > 0,
        lambda: LEFT // 255,
        lambda: np.dstack([LEFT, 0 * LEFT, 0 * LEFT]),
        lambda: np.dstack([0 * PHOTO, LEFT]),
        lambda: Image.fromarray(LEFT).convert("P"),
        lambda: save(LEFT, "mask.png"),
    ],
)
def test_masks_as_people_make_them(style, form):
    assert error(*(painted(style, mask=mask, method="fast") for mask in (form(), LEFT))) < 1


def test_each_style_gets_its_region(style, other_style, method):
    both = painted([style, other_style], mask=[LEFT, 255 - LEFT], method=method)
    assert error(both[:, :90], painted(style, mask=LEFT, method=method)[:, :90]) < 1
    assert error(both[:, 102:], painted(other_style, mask=255 - LEFT, method=method)[:, 102:]) < 1


@pytest.mark.parametrize(("mask", "cause"), [(LEFT.T, "another shape"), (LEFT // 60, "labels")])
def test_an_unclear_mask_is_refused(style, mask, cause):
    with pytest.raises(UnderpaintError, match=cause):
        Stylizer(style, mask=mask).paint(PHOTO)


def test_keep_colors(style, method):
    results = painted(style, keep_colors=True, method=method), PHOTO, painted(style, method=method)
    kept, given, plain = (np.array(Image.fromarray(x).convert("YCbCr")) for x in results)
    assert error(kept[..., 1:], given[..., 1:]) < 2
    assert error(kept[..., 0], plain[..., 0]) < 3


@pytest.mark.parametrize(
    ("size", "shape"), [(96, (64, 96, 3)), (5000, (128, 192, 3)), (1, (1, 1, 3))]
)
def test_size_only_reduces(style, method, size, shape):
    assert painted(style, size=size, method=method).shape == shape


def test_the_network_s_large_strokes_seen_whole_are_the_small_picture_s_and_crisp(style, stylizer):
    large = photo(600, 400)
    small = stylizer.paint(Image.fromarray(large).resize((200, 133), Image.Resampling.LANCZOS))
    broad, fine = (Stylizer(style, method="fast", stroke=stroke)(large) for stroke in (3, "native"))
    seen = [error(x.resize((200, 133), Image.Resampling.LANCZOS), small) for x in (broad, fine)]
    assert seen[0] < seen[1] / 2
    enlarged = Image.fromarray(small).resize((600, 400), Image.Resampling.LANCZOS)
    detail = [np.abs(np.diff(np.asarray(x, float), 2, axis=1)).mean() for x in (broad, enlarged)]
    assert detail[0] > 2 * detail[1]
