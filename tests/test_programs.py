"""What programs need of a Stylizer: other kinds of input, changed options, and other processes."""

import copy
import io
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import error, load, photo, save, video

from underpaint import Model, Style, Stylizer, UnderpaintError, restore


@pytest.fixture(scope="module")
def fast():
    return Stylizer("sea", method="fast")


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".heic", ".avif", ".tif"])
def test_bytes_and_open_files_are_read_as_paths_are(unchanged, suffix):
    path = unchanged.write(save(photo(), "a.png"), f"b{suffix}")
    with path.open("rb") as file:
        for source in (path.read_bytes(), file, io.BytesIO(path.read_bytes())):
            assert error(unchanged.paint(source), unchanged.paint(path)) == 0


def test_a_style_and_a_mask_may_be_open_files():
    paths = save(photo(name="rocket"), "style.png"), save(photo()[..., 0], "mask.png")
    with paths[0].open("rb") as style, paths[1].open("rb") as mask:
        opened = Stylizer(style, mask=mask, method="fast")
    expected = Stylizer(paths[0], mask=paths[1], method="fast").paint(photo())
    assert error(pickle.loads(pickle.dumps(opened)).paint(photo()), expected) == 0


@pytest.mark.parametrize("format", ["png", "JPEG", "heic", "tiff", "webp"])
def test_bytes_and_open_files_get_what_a_path_gets(unchanged, format):
    picture = unchanged(photo())
    picture.save(path := Path(f"a.{format}"))
    picture.save(file := io.BytesIO(), format)
    assert picture.encode(format) == file.getvalue() == path.read_bytes()


def test_a_hidden_photo_comes_back_from_bytes(fast):
    painting = pickle.loads(pickle.dumps(fast.replace(reversible=True)(photo(384, 256))))
    assert error(restore(painting.encode("png")), photo(384, 256)) < 6
    with pytest.raises(UnderpaintError, match="cannot hold"):
        painting.encode("gif")


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_floats_give_floats(fast, kind):
    floats = (photo() / 255).astype(kind)
    assert fast.paint(floats).dtype == next(fast.stream([floats])).dtype == kind
    assert error(fast.paint(floats) * 255, fast.paint(photo())) < 1e-3


def test_the_photo_mode_keeps_the_depth_of_floats():
    floats = np.random.default_rng(0).random((8, 8, 3), np.float32)
    assert error(Stylizer("sea", mode="photo", strength=0).paint(floats), floats) < 1e-5


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda x: x.stream("clip.mp4"), "call write"),
        (lambda x: x.live(Path("clip.mp4")), "call write"),
        (lambda x: x.stream(photo()), "call paint"),
        (lambda x: x.stream(Image.fromarray(photo())), "call paint"),
        (lambda x: x(video("clip.mp4")), "call write"),
        (lambda x: x([photo(), photo()]), "call stream"),
        (lambda x: x(None), "not NoneType"),
        (lambda x: x(b"text"), "not a picture"),
        (lambda x: x(io.BytesIO()), "seek"),
        (lambda x: x(io.StringIO("text")), '"rb"'),
        (lambda x: x(photo().astype(float)), "from 0 to 1, not 0 to 255"),
        (lambda x: x(photo() * np.nan), "from 0 to 1"),
        (lambda x: x.write(photo(), "a.png"), r"call stylizer\(picture\)"),
        (lambda x: x.write("a.png", io.BytesIO()), r"call stylizer\(picture\)"),
        (lambda x: x(photo()).save(io.BytesIO()), "needs a format"),
        (lambda x: x(photo()).encode("doc"), "one of png"),
        (lambda x: x.replace(weights=1), "list of numbers"),
        (lambda x: x.replace(keep_colors="no"), "True or False"),
        (lambda x: x.replace(model=5), "not int"),
        (lambda x: x.replace(stroke=np.ones(2)), "not an array"),
        (lambda x: x.replace(size=True), "whole number"),
        (lambda x: x.replace(reversible=True, passphrase=b"open"), "not bytes"),
        (lambda _: restore(photo(), 1234), "not int"),
        (lambda x: x.write("a.png", "b\0.png"), "null character"),
    ],
)
def test_a_wrong_type_is_told_what_to_do(unchanged, call, advice):
    with pytest.raises(UnderpaintError, match=advice):
        call(unchanged)


def test_setting_an_attribute_is_refused(fast):
    for holder, name in ((fast, "strength"), (fast, "strenght"), (Model.shipped(), "exact")):
        with pytest.raises(AttributeError, match=name):
            setattr(holder, name, 0)


def test_options_change_without_reading_the_style_again():
    paths = save(photo(name="rocket"), "a.png"), save(photo(name="astronaut"), "b.png")
    changes = {"strength": 0.5, "weights": [1, 3]}
    first, expected = Stylizer(paths, method="fast"), Stylizer(paths, method="fast", **changes)
    for path in paths:
        path.unlink()
    for changed in (first.replace(**changes), copy.replace(first, **changes)):
        assert error(changed.paint(photo()), expected.paint(photo())) == 0
    assert first.strength == 1
    other = first.replace(style="sea").paint(photo())
    assert error(other, Stylizer(Style.of("sea"), method="fast").paint(photo())) == 0


def test_a_spawned_pool_needs_none_of_the_files():
    style, mask = save(photo(name="rocket"), "style.png"), save(photo()[..., 0], "mask.png")
    stylizer = Stylizer(style, mask=mask, method="fast")
    style.unlink(), mask.unlink()
    data = save(photo(), "a.png", dpi=(254, 254)).read_bytes()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(stylizer, data).result().save("out.png")
        with pytest.raises(UnderpaintError, match="not a picture"):
            pool.submit(stylizer, b"text").result()
    assert error(load("out.png"), stylizer.paint(photo())) < 1
    with Image.open("out.png") as result:
        assert result.info["dpi"] == (254, 254)


def test_a_worker_prepares_a_stylizer_once():
    data = pickle.dumps(Stylizer("sea", strength=0.5))
    assert pickle.loads(data) is pickle.loads(data)
    assert pickle.loads(data)._painter.model.is_shipped
    assert len(data) < 500_000
