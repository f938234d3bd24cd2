"""What the default method promises, whatever its tuning. See also test_painter.py."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from PIL import Image
from samples import MODELS, PAINTING, error, load, photo, save, strokes

from underpaint import Model, Stylizer, UnderpaintError, preview, restore
from underpaint.models.folder import SHIPPED
from underpaint.render.brushwork.atlas import Atlas, Swatch

PHOTO = photo(600, 400)


@pytest.fixture(scope="module")
def painted(style):
    return cache(lambda **options: Stylizer(style, **options).paint(PHOTO))


def small(pixels, size=(150, 100)):
    return np.array(Image.fromarray(pixels).resize(size, Image.Resampling.BOX))


def correlation(one, other):
    return np.corrcoef(np.ravel(one), np.ravel(other))[0, 1]


def outlines(painting):
    """How well its forms follow the photo's."""
    return correlation(strokes(small(painting), 4), strokes(small(PHOTO), 4))


def fineness(painting):
    """Fine detail against broad."""
    return strokes(painting, 1).std() / strokes(painting, 6).std()


def dots(ink, paper):
    inside = np.hypot(*(np.indices((384, 384)) % 16 - 7.5)) < 4
    return np.where(inside[..., None], ink, paper).astype(np.uint8)


def test_it_is_the_default_and_keeps_the_picture_in_the_style_s_colours(painted):
    assert np.array_equal(painted(), painted(method="brushwork"))
    assert correlation(small(painted()).mean(2), small(PHOTO).mean(2)) > 0.6
    assert (
        error(*(np.percentile(x, (20, 50, 80), (0, 1)) for x in (painted(), load(PAINTING)))) < 20
    )


def test_an_even_area_gets_the_marks_of_its_own_style():
    """Dots and stripes have the same two colours, so only their shapes tell them apart."""
    stripes = np.where(np.indices((384, 384))[0, ..., None] % 16 < 3, 20, (230, 220, 200))

    def directedness(style):
        down, across = np.gradient(Stylizer(style).paint(np.full_like(PHOTO, 128)).mean(2))
        squared = (across + 1j * down) ** 2
        assert abs(squared).mean() > 25
        return abs(squared.reshape(10, 40, 15, 40).mean((1, 3))).mean() / abs(squared).mean()

    assert directedness(stripes.astype(np.uint8)) > 2 * directedness(dots(20, (230, 220, 200)))


def test_the_same_input_gives_the_same_painting_in_another_process(painted):
    save(PHOTO, "a.png")
    line = sys.executable, "-m", "underpaint", "stylize", "a.png", "-s", PAINTING, "-o", "b.png"
    subprocess.run(line, check=True, env=os.environ | {"PYTHONHASHSEED": "1"}, capture_output=True)
    assert np.array_equal(load("b.png"), painted())


def test_a_preview_is_the_large_result_seen_small_which_is_crisp(brushwork):
    path = save(photo(3000, 2000), "a.bmp")
    large, little = brushwork.paint(path), brushwork.paint(preview(path).pixels)
    seen = small(large, little.shape[1::-1])
    assert error(seen, little) < 8
    assert correlation(strokes(seen), strokes(little)) > 0.8
    enlarged = Image.fromarray(little).resize((3000, 2000), Image.Resampling.LANCZOS)
    assert strokes(large, 1).std() > 1.5 * strokes(enlarged, 1).std()


@pytest.mark.parametrize("size", [(2, 1), (33, 31), (40_000, 3), (5, 33_000)])
def test_extreme_shapes_are_painted(brushwork, size):
    painting = brushwork.paint(photo(*size))
    assert painting.shape == (*size[::-1], 3)
    assert error(painting.mean((0, 1)), load(PAINTING).mean((0, 1))) < 45


def test_detail_goes_from_loose_to_faithful(painted):
    loose, usual, faithful = map(outlines, (painted(detail=0), painted(), painted(detail=1)))
    assert loose + 0.02 < usual < faithful - 0.02


def test_a_larger_stroke_is_broader(painted):
    assert fineness(painted(stroke=3)) < fineness(painted(stroke=1.5)) < fineness(painted())


def test_native_strokes_are_finer_on_a_large_picture(style):
    auto, native = (Stylizer(style, stroke=x).paint(photo(1600, 1200)) for x in ("auto", "native"))
    assert fineness(native) > fineness(auto)


def test_a_weak_painting_is_no_double_exposure(painted):
    """The paint that is mixed with the photo has the photo's outlines, more than a full one has."""
    paint = (2 * painted(strength=0.5).astype(int) - PHOTO).clip(0, 255).astype(np.uint8)
    assert outlines(paint) > max(outlines(painted()), 0.7)


def test_a_mix_has_the_paint_of_both_styles_by_their_weights():
    styles = dots((255, 150, 150), (140, 0, 0)), dots((150, 150, 255), (0, 0, 140))
    shares = []
    for weights in ([3, 1], [1, 3]):
        red, _, blue = Stylizer(styles, weights=weights).paint(PHOTO).T
        shares.append(np.mean(red > blue))
    assert 0.05 < shares[1] < shares[0] - 0.1 < 0.87


def test_a_signature_does_not_turn_up():
    style = photo(512, 400, "starry_night")[..., [1, 1, 1]].copy()
    style[378:392, 420:500:3] = style[378:392, 421:500:3] = 255, 0, 0
    red, green, _ = Stylizer(style).paint(PHOTO).T.astype(int)
    assert (red - green).max() < 40


def test_a_face_is_a_closer_likeness_for_being_found(brushwork, monkeypatch):
    picture, face = photo(512, 512, "astronaut"), np.s_[85:165, 185:265]

    def likeness():
        return correlation(strokes(brushwork.paint(picture), 4)[face], strokes(picture, 4)[face])

    found = likeness()
    monkeypatch.setattr("underpaint.render.faces.find_faces", lambda *_: [])
    assert found > max(likeness() + 0.05, 0.6)


def test_restyling_paints_the_hidden_photo(brushwork):
    art = Stylizer("sea", method="fast", reversible=True)(PHOTO)
    again = brushwork.restyle(art)
    assert np.array_equal(restore(again), restore(art))
    assert error(again, brushwork.paint(restore(art))) < 4


@pytest.mark.parametrize("model", [SHIPPED / "art", Model(SHIPPED / "art")], ids=["path", "object"])
def test_a_model_that_is_named_paints_by_itself(style, stylizer, model):
    assert error(Stylizer(style, model=model).paint(photo()), stylizer.paint(photo())) < 1


def test_the_shipped_model_and_the_processor_change_nothing(painted):
    assert np.array_equal(painted(model=Model.shipped(any_size=True), device="cpu"), painted())


@pytest.mark.parametrize(
    "options",
    [
        {"detail": 0.5, "method": "fast"},
        {"detail": 0.5, "mode": "photo"},
        {"detail": 0.5, "model": MODELS / "two-stage"},
        {"detail": 1.5},
        {"method": "brushwork", "mode": "photo"},
        {"method": "brushwork", "model": MODELS / "two-stage"},
    ],
)
def test_what_does_not_go_with_it_is_refused(style, options):
    with pytest.raises(UnderpaintError, match=next(iter(options))):
        Stylizer(style, **options)


def test_a_mix_keeps_near_its_weights():
    red, blue = dots((200, 20, 20), (255, 190, 170)), dots((20, 20, 200), (170, 190, 255))
    painting = Stylizer([red, blue], weights=[1, 3]).paint(PHOTO)
    assert 0.1 < np.mean(painting[..., 0] > painting[..., 2]) < 0.45


def test_an_object_is_told_from_the_marks_round_it():
    lines = np.random.default_rng(0).normal(128, 30, (400, 1, 1)).clip(0, 255).astype(np.uint8)
    picture = np.tile(lines, (1, 400, 3))
    picture[150:230, 150:230] = photo(80, 80, "astronaut")
    objects = Atlas([Swatch(picture, np.ones((8, 8), np.float32))]).levels[0].objects
    middle = round(len(objects) * 190 / 400)
    assert objects[middle, middle] > 0.9
    assert objects[: len(objects) // 4].max() < 0.5
