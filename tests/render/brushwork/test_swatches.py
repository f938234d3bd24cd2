import numpy as np
import pytest
from samples import photo

from underpaint import Stylizer


@pytest.mark.parametrize(("square", "is_even"), [(1, True), (32, False)])
def test_a_style_that_erases_the_photo_gets_a_note(caplog, square, is_even):
    board = ((np.indices((512, 512)) // square).sum(0) % 2 * 255).astype(np.uint8)
    Stylizer(board, stroke=4).paint(photo())
    assert ("one even tone" in caplog.text) == is_even
