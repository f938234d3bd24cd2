from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from samples import error, photo, save

from underpaint import Stylizer, UnderpaintError

PHOTO = photo(192, 128)
LEFT = np.zeros((128, 192), np.uint8)
LEFT[:, :96] = 255


def test_strength_goes_evenly_from_the_input_to_the_painting(style):
    steps = [Stylizer(style, strength=s).paint(PHOTO) for s in (0, 0.25, 0.5, 0.75, 1)]
    assert np.array_equal(steps[0], PHOTO)
    gaps = [error(a, b) for a, b in pairwise(steps)]
    assert 2 < min(gaps) <= max(gaps) < 1.1 * min(gaps)


def test_styles_mix_by_weight(style, other_style):
    first, second = (Stylizer(s).paint(PHOTO) for s in (style, other_style))
    assert error(Stylizer([style, other_style], weights=[2, 0]).paint(PHOTO), first) < 1
    mixes = [Stylizer([style, other_style], weights=w).paint(PHOTO) for w in ([3, 1], None, [1, 3])]
    distances = [error(mix, first) for mix in (*mixes, second)]
    assert distances == sorted(distances)


def test_a_mask_paints_its_part_with_a_soft_edge(style):
    wide = photo(768, 512)
    result = Stylizer(style, mask=LEFT).paint(wide)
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
    assert (
        error(Stylizer(style, mask=form()).paint(PHOTO), Stylizer(style, mask=LEFT).paint(PHOTO))
        < 1
    )


def test_each_style_gets_its_region(style, other_style):
    both = Stylizer([style, other_style], mask=[LEFT, 255 - LEFT]).paint(PHOTO)
    assert error(both[:, :90], Stylizer(style, mask=LEFT).paint(PHOTO)[:, :90]) < 1
    assert error(both[:, 102:], Stylizer(other_style, mask=255 - LEFT).paint(PHOTO)[:, 102:]) < 1


@pytest.mark.parametrize(("mask", "cause"), [(LEFT.T, "another shape"), (LEFT // 60, "labels")])
def test_an_unclear_mask_is_refused(style, mask, cause):
    with pytest.raises(UnderpaintError, match=cause):
        Stylizer(style, mask=mask).paint(PHOTO)


def test_keep_colors(style, stylizer):
    results = Stylizer(style, keep_colors=True).paint(PHOTO), PHOTO, stylizer.paint(PHOTO)
    kept, given, painted = (np.array(Image.fromarray(x).convert("YCbCr")) for x in results)
    assert error(kept[..., 1:], given[..., 1:]) < 2
    assert error(kept[..., 0], painted[..., 0]) < 3


@pytest.mark.parametrize(
    ("size", "shape"), [(96, (64, 96, 3)), (5000, (128, 192, 3)), (1, (1, 1, 3))]
)
def test_size_only_reduces(style, size, shape):
    assert Stylizer(style, size=size).paint(PHOTO).shape == shape


def test_large_strokes_seen_whole_are_the_small_picture_s_and_crisp(style, stylizer):
    large = photo(600, 400)
    small = stylizer.paint(Image.fromarray(large).resize((200, 133), Image.Resampling.LANCZOS))
    broad, fine = (Stylizer(style, stroke=stroke)(large) for stroke in (3, "native"))
    seen = [error(x.resize((200, 133), Image.Resampling.LANCZOS), small) for x in (broad, fine)]
    assert seen[0] < seen[1] / 2
    enlarged = Image.fromarray(small).resize((600, 400), Image.Resampling.LANCZOS)
    detail = [np.abs(np.diff(np.asarray(x, float), 2, axis=1)).mean() for x in (broad, enlarged)]
    assert detail[0] > 2 * detail[1]
