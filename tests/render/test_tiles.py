import numpy as np
import pytest
from samples import photo, psnr

from underpaint import Stylizer
from underpaint.render import tiles


@pytest.mark.parametrize("stroke", ["native", 2])
def test_tiles_equal_the_whole(style, stroke, monkeypatch):
    picture, stylizer = photo(701, 533), Stylizer(style, method="fast", stroke=stroke)
    whole = stylizer.paint(picture)
    monkeypatch.setattr(tiles, "AREA", 320**2)
    assert len(list(tiles.tiles(picture.shape, 8, 64))) > 4
    assert psnr(stylizer.paint(picture), whole) >= 45


@pytest.mark.parametrize("shape", [(1500, 1501), (3001, 4003), (30, 200_001), (90_000, 33)])
def test_tiles_cover_each_pixel_once(shape):
    covered = np.zeros(shape, np.uint8)
    for tile in tiles.tiles(shape, 8, 64):
        assert covered[tile.seen].size < 1.02 * tiles.AREA
        assert all(span.start % 8 == 0 for span in tile.seen)
        assert covered[tile.seen][tile.inner].shape == covered[tile.kept].shape
        covered[tile.kept] += 1
    assert (covered == 1).all()
