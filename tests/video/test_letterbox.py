import numpy as np
import pytest
from PIL import Image, ImageDraw
from samples import error, frames_of, photo, rgb, video

from underpaint.render.renderer import WHOLE
from underpaint.video.letterbox import picture_window

FILM = photo(320, 136)
BETWEEN = np.s_[22:158, :]


def boxed(picture=FILM, rows=22, columns=0, black=0):
    pads = (rows, rows), (columns, columns), (0, 0)
    return np.pad(picture, pads, constant_values=black)


def with_text(frame, text, place, size=13):
    image = Image.fromarray(frame)
    ImageDraw.Draw(image).text(place, text, "white", anchor="mm", font_size=size, align="center")
    return np.array(image)


def subtitled(frame):
    return with_text(frame, "We shall always have these black bars, my dear", (160, 169))


@pytest.mark.parametrize(
    ("frame", "window"),
    [
        (boxed(), BETWEEN),
        (boxed(black=16), BETWEEN),
        (boxed(FILM // 12), BETWEEN),
        (boxed(photo(320, 136, "rocket")), BETWEEN),
        (subtitled(boxed()), BETWEEN),
        (boxed(rows=4), np.s_[4:140, :]),
        (boxed(photo(100, 180), 0, 110), np.s_[:, 110:210]),
        (boxed(columns=30), np.s_[22:158, 30:350]),
    ],
)
def test_bars_are_found(frame, window):
    assert picture_window(frame) == window


def test_bars_are_found_after_scaling_and_compression():
    small = np.array(Image.fromarray(boxed()).resize((256, 144), Image.Resampling.BICUBIC))
    (frame,) = frames_of(video("a.mp4", [small], [0], options={"crf": "30"}))
    rows, columns = picture_window(rgb(frame))
    assert (rows.start, rows.stop) == pytest.approx((17.6, 126.4), abs=1)
    assert columns == WHOLE[1]


def not_bars():
    black, (down, across) = np.zeros((180, 320, 3), np.uint8), np.indices((180, 320))[..., None]
    scene = photo(320, 180)
    yield "black", black
    yield "a night sky", scene * (down > 60)
    yield "a night sky over dark ground", scene * ((down > 60) & (down < 165))
    yield "a skyline", scene * (abs(down - 90) < 40 + across // 16 * 7 % 25)
    yield "the moon", scene * (np.hypot(down - 90, across - 160) < 60)
    yield "a vignette", (scene * np.clip(1.2 - abs(down - 90) / 60, 0, 1) ** 2).astype(np.uint8)
    yield "a title", with_text(black, "THE END\nOF THE FILM", (160, 90), 30)
    yield "clear margins", np.dstack([boxed(), boxed(np.full_like(FILM, 255))[..., 0]])
    yield "one pixel", black[:1, :1]


@pytest.mark.parametrize("frame", [pytest.param(x, id=name) for name, x in not_bars()])
def test_other_black_is_no_bar(frame):
    assert picture_window(frame) == WHOLE


def test_bars_hold_through_a_dark_scene_and_end_with_the_film():
    assert picture_window(subtitled(boxed(0 * FILM)), BETWEEN) == BETWEEN
    assert picture_window(boxed(photo(320, 100), 40), BETWEEN) == BETWEEN
    assert picture_window(photo(320, 180), BETWEEN) == WHOLE
    assert picture_window(boxed(photo(320, 156), 12), BETWEEN) == np.s_[12:168, :]


def test_bars_stay_as_they_are_and_are_no_part_of_the_picture(either):
    frames = [boxed(), subtitled(boxed())]
    for frame, painting, bare in zip(
        frames, either.stream(frames), either.stream([FILM] * 2), strict=True
    ):
        assert error(painting[BETWEEN], bare) < 1
        painting[BETWEEN] = frame[BETWEEN]
        assert np.array_equal(painting, frame)


def test_bars_stay_black_through_fades_and_cuts(stylizer):
    levels = [*np.linspace(0, 1, 12), *np.linspace(1, 0, 12)]
    frames = [boxed((FILM * level).astype(np.uint8)) for level in levels]
    frames[12:12] = [subtitled(boxed(photo(320, 136, "rocket") // 4)), boxed()]
    assert max(painting[:22].max() for painting in stylizer.stream(frames)) == 0
