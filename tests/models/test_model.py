import shutil
import zlib

import numpy as np
import pytest
from samples import MODELS, PAINTING, error, photo, psnr

from underpaint import Style, Stylizer
from underpaint.models.folder import CARD, SHIPPED, check_files, read_manifest
from underpaint.models.model import Model


def test_the_fast_path_agrees_with_float32(style, stylizer):
    picture = photo(256, 192)
    exact = Stylizer(style, model=Model(SHIPPED / "art", exact=True)).paint(picture)
    assert psnr(stylizer.paint(picture), exact) > 35


def test_a_model_for_any_size_paints_the_same(style, stylizer):
    flexible = Stylizer(style, model=Model.shipped(any_size=True), method="fast")
    for picture in (photo(96, 64), photo(50, 70)):
        assert psnr(flexible.paint(picture), stylizer.paint(picture)) > 35


@pytest.mark.parametrize("name", ["starry-night", "neon", "chessboard", "red"])
def test_frames_in_integers_agree_with_float32(name):
    rng, squares = np.random.default_rng(0), np.indices((16, 16)).sum(0) % 2
    cells = {"neon": rng.integers(2, size=(16, 16, 3)), "chessboard": np.dstack([squares] * 3)}
    cells["red"] = np.dstack([1 - squares / 20, 0 * squares, 0 * squares])  # all but plain
    style = (255 * cells[name]).astype("u1").repeat(8, 0).repeat(8, 1) if name in cells else name
    fast, exact = (
        next(Stylizer(style, model=Model(SHIPPED / "art", exact)).stream([photo(320, 256)]))
        for exact in (False, True)
    )
    inner = np.s_[48:-48, 48:-48]  # the two mirror the picture's edge in different ways
    assert error(fast[inner], exact[inner]) < 1 + 0.12 * exact.std((0, 1)).mean()


def test_a_model_within_another_paints_its_clips_and_not_its_stills():
    shutil.copytree(MODELS / "two-stage", "outer")
    shutil.copytree(MODELS / "end-to-end", "outer/clips")
    style = Style.of(PAINTING, "outer")
    both, outer, inner = (
        Stylizer(style, model=folder)
        for folder in ("outer", MODELS / "two-stage", MODELS / "end-to-end")
    )
    assert np.array_equal(both.paint(photo()), outer.paint(photo()))
    assert np.array_equal(next(both.stream([photo()])), next(inner.stream([photo()])))


def test_the_package_fits_a_wheel_of_25_megabytes():
    files = [path for path in SHIPPED.parent.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    # A wheel is a zip file, with a header and two records for each member.
    assert sum(len(zlib.compress(path.read_bytes(), 1)) + 400 for path in files) < 25e6


def test_shipped_models_match_their_checksums():
    folders = [card.parent for card in SHIPPED.rglob(CARD)]
    assert len(folders) >= 2
    for folder in folders:
        check_files(folder, manifest := read_manifest(folder))
        assert manifest.checksums


def test_shipped_models_hold_no_local_paths():
    files = [path for path in SHIPPED.rglob("*") if path.is_file() and ".py" not in path.suffix]
    assert not any(b"site-packages" in path.read_bytes() for path in files)
