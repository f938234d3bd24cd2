import json
from pathlib import Path

import numpy as np
import pytest
from samples import PAINTING, VERSION_1, error, photo

from underpaint import Style, Stylizer, UnderpaintError
from underpaint.models.model import load_model
from underpaint.style.style import names


def test_a_saved_style_is_exact_and_small(style):
    style.save("a.style")
    saved, model = Style.of("a.style"), load_model(None)
    assert np.array_equal(saved.statistics(model), style.statistics(model))
    assert np.array_equal(saved.picture, style.picture)
    assert Path("a.style").stat().st_size < 1_000_000


def test_a_version_1_style_paints_as_its_picture_does():
    whole = Stylizer(PAINTING, style_mask=np.ones((1, 1), bool), method="fast")  # with its border
    assert error(Stylizer(VERSION_1).paint(photo()), whole.paint(photo())) < 2


def test_shipped_styles_differ(method):
    paintings = [Stylizer(name, method=method).paint(photo()) for name in names()]
    assert len(paintings) >= 4
    assert min(error(a, b) for i, a in enumerate(paintings) for b in paintings[:i]) > 8


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "newer"),
        ({"meter": "other"}, "another model"),
        ({"measures": [1, 2]}, "another model"),
        ({"measures": [None]}, "not a saved style"),
        ({"measures": "x"}, "not a saved style"),
    ],
)
def test_a_style_that_does_not_fit_is_refused(change, cause):
    Path("a.style").write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(UnderpaintError, match=cause):
        Stylizer("a.style")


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
