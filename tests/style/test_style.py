from pathlib import Path

import numpy as np
import pytest
from samples import EXAMPLES, error, photo, save

from underpaint import Style, Stylizer, UnderpaintError
from underpaint.models.model import load_model
from underpaint.style.style import names

MAGENTA = 255, 0, 255


def magenta_in(pixels):
    """How far its most magenta pixel leans that way, in levels."""
    red, green, blue = np.moveaxis(pixels[..., :3].astype(int), -1, 0)
    return (np.minimum(red, blue) - green).max()


def marked(width=256, height=192):
    """A grey picture with a magenta half, blot and hairline, and the mask that leaves them out."""
    picture = photo(width, height, "starry_night")[..., [1, 1, 1]].copy()
    mask = np.ones((height, width), bool)
    mask[:, width // 2 :] = mask[20:50, 20:50] = mask[height // 2] = False
    picture[~mask] = MAGENTA
    return picture, mask


def test_shipped_styles_differ_and_have_pictures_for_brushwork():
    assert all(min(Style.of(name).picture.shape[:2]) > 400 for name in names())
    paintings = [Stylizer(name, method="fast").paint(photo()) for name in names()]
    assert min(error(a, b) for i, a in enumerate(paintings) for b in paintings[:i]) > 8


def test_an_unknown_name_lists_the_known():
    with pytest.raises(UnderpaintError, match=names()[0]):
        Stylizer("rembrandt")


def test_transparent_parts_of_a_style_do_not_count():
    picture = np.dstack([photo(128, 128), np.full((128, 128), 255, np.uint8)])
    picture[:, 64:] = 0, 255, 0, 0
    mean_colour = Style.of(picture).statistics(load_model(None))[:3] * 255
    assert error(mean_colour, picture[:, :64, :3].mean((0, 1))) < 2
    with pytest.raises(UnderpaintError, match="transparent"):
        Style.of(0 * picture)


def test_no_colour_from_outside_a_style_s_mask_reaches_the_painting(method):
    picture, mask = marked()
    assert magenta_in(Stylizer(picture, method=method).paint(photo())) > 100
    assert magenta_in(Stylizer(picture, style_mask=mask, method=method).paint(photo())) < 12


@pytest.mark.parametrize("size", [(256, 192), (2000, 1500)])
@pytest.mark.parametrize("alpha", [None, 0, 1])
def test_a_saved_style_holds_nothing_that_was_masked_or_invisible(size, alpha):
    picture, mask = marked(*size)
    if alpha is not None:
        picture, mask = np.dstack([picture, np.where(mask, 255, alpha).astype(np.uint8)]), None
    Style.of(picture, mask=mask).save("a.style")
    saved = Style.of("a.style")
    assert magenta_in(saved.picture) < 3
    assert saved.mask[-10:, :100].all()
    assert not saved.mask[:, -100:].any()


def test_a_saved_style_takes_a_mask_within_its_own():
    picture, mask = marked()
    Style.of(picture, mask=mask).save("a.style")
    top = np.indices(mask.shape)[0] < 90
    assert np.array_equal(Style.of("a.style", mask=top).mask > 0, mask & top)
    with pytest.raises(UnderpaintError, match="leaves nothing"):
        Style.of("a.style", mask=~mask)


@pytest.mark.parametrize("size", [(1, 1), (300, 200)])
@pytest.mark.parametrize(("colour", "noise"), [((255, 255, 255), 0), ((200, 30, 30), 1)])
def test_a_style_of_one_colour_is_refused_with_the_cause(cli, size, colour, noise):
    picture = np.random.default_rng(0).normal(colour, noise, (*size, 3)).astype(np.uint8)
    with pytest.raises(UnderpaintError, match="one plain colour"):
        Stylizer(picture)
    status, (line,) = cli("save-style", save(picture, "flat.png"))
    assert (status, "flat.png: is one plain colour" in line) == (1, True)
    assert not Path("flat.style").exists()


def test_a_plain_part_of_a_picture_is_refused_too():
    picture, mask = marked()
    with pytest.raises(UnderpaintError, match="one plain colour"):
        Style.of(picture, mask=~mask)


@pytest.mark.parametrize("lines", [np.s_[::2], np.s_[:, 1::2], np.s_[200:204]])
def test_fine_stripes_and_a_sparse_drawing_are_no_plain_colour(lines):
    picture = np.full((512, 512, 3), 255, np.uint8)
    picture[lines] = 0
    assert np.ptp(Style.of(picture).picture) > 200


def test_the_shipped_styles_span_the_media_and_are_credited():
    media = "impasto pointillism watercolour pencil ink woodcut mosaic stained-glass halftone"
    assert set(media.split()) <= set(names())
    assert len(names()) >= 20
    manual = (EXAMPLES.parent / "docs" / "usage.md").read_text()
    assert all(f"`{name}`" in manual for name in names())
