"""What the default does to colours: the reference's look comes across, and nothing turns ugly."""

import numpy as np
import pytest
from samples import error, photo

from underpaint import Stylizer
from underpaint.render.grading.grade import IDENTITY, TO_YIQ, remaining, saturation
from underpaint.render.grading.memory import believable
from underpaint.render.grading.scenes import Scene, as_table, palette_share
from underpaint.render.tables import look_up

NAMES = "coffee", "astronaut", "rocket"
COFFEE, ASTRONAUT, ROCKET = (photo(288, 224, name) for name in NAMES)
# The Monk Skin Tone scale's third to ninth steps, and three skies.
SKINS = [(247, 234, 208), (234, 218, 186), (215, 189, 150), (160, 126, 86), (130, 92, 67)]
SKINS += [(96, 65, 52), (58, 49, 42)]
SKIES = [(90, 140, 220), (30, 70, 140), (160, 200, 240)]


def through(pixels, function):
    return (function(pixels / 255).clip(0, 1) * 255).round().astype(np.uint8)


def graded(picture, reference, **options):
    return Stylizer(reference, mode="photo", **options).paint(picture)


def scene(pixels):
    return Scene(pixels, np.full(pixels.shape[:2], 255, np.uint8))


@pytest.fixture(scope="module", params=["yellow", "green", "pink", "blue", "dark", "faded"])
def lut(request):
    """The table for a photo, from an unlike reference of an awkward colour."""
    reference = {
        "yellow": COFFEE[..., [0, 0, 2]],
        "green": COFFEE[..., [1, 0, 2]],
        "pink": COFFEE[..., [0, 1, 0]],
        "blue": COFFEE[..., ::-1],
        "dark": COFFEE // 4,
        "faded": COFFEE // 2 + 100,
    }[request.param]
    lut = Stylizer(reference.copy(), mode="photo").lut(ASTRONAUT)
    return lambda colours: np.array(lut(np.array([colours], np.uint8)))[0].astype(int)


def test_skin_of_every_tone_stays_skin(lut):
    _, warmth, purple = (lut(SKINS) @ TO_YIQ).T
    assert (warmth > 0).all()
    assert (np.abs(purple) < 0.45 * warmth + 2).all()


def test_a_blue_sky_stays_blue(lut):
    red, green, blue = lut(SKIES).T
    assert (blue > red).all()
    assert (red - 3 <= green).all()
    assert (green <= blue + 3).all()


def test_black_stays_black_and_no_grey_is_lost(lut):
    greys = lut(np.arange(0, 256, 15)[:, None].repeat(3, 1))
    assert greys[0].max() <= 22
    assert np.diff(greys @ TO_YIQ[:, 0]).min() >= 5


def test_black_and_white_and_sepia_come_across():
    grey = (COFFEE @ TO_YIQ[:, 0]).astype(np.uint8)
    assert np.ptp(graded(ASTRONAUT, grey), axis=2).max() <= 5
    result = graded(ROCKET, through(grey[..., None], lambda x: x * (1.1, 0.95, 0.7))).astype(int)
    assert (np.diff(result[result[..., 0] > 60]) < 0).all()


def test_teal_and_orange_comes_across():
    def look(x):
        luma, warmth = (x @ TO_YIQ[:, :1]), x[..., :1] - x[..., 2:]
        warmth = warmth + 0.4 * (luma - 0.6)
        return luma + warmth.clip(0) * (0.5, -0.1, -0.75) + warmth.clip(max=0) * (0.75, -0.28, -0.5)

    lut = Stylizer(through(ASTRONAUT, look), mode="photo").lut(COFFEE)
    shadow, skin = np.array(lut(np.uint8([[(60, 60, 60), (215, 170, 140)]])))[0].astype(int)
    assert shadow[0] + 12 < min(shadow[1:])
    assert skin[0] - skin[2] > 60


@pytest.mark.parametrize(("tint", "picture"), [((1.1, 1, 0.8), ROCKET), ((0.85, 1, 1.1), COFFEE)])
def test_a_known_grade_is_read_from_another_scene_and_measured_on_the_same_one(tint, picture):
    def look(pixels):
        return through(pixels, lambda x: 0.04 + 0.85 * x * tint)

    grey = np.full((1, 1, 3), 128, np.uint8)
    lut = Stylizer(look(ASTRONAUT), mode="photo").lut(picture)
    found, wanted = (np.array(x(grey)) @ TO_YIQ[:, 1] for x in (lut, look))
    assert 0.5 < (found / wanted).item() < 1.6  # the astronaut's own look is a little cool
    wide = photo(480, 400, "astronaut")
    one, another = wide[:300, :360], wide[100:, 120:]
    assert error(graded(one, look(another)), look(one)) < 2


def test_a_look_that_the_photo_has_already_is_not_doubled():
    warm, grey = IDENTITY.copy(), IDENTITY.copy()
    warm[:9, 1], grey[9:] = 0.08, 0
    assert remaining(warm, warm) == pytest.approx(IDENTITY, abs=0.03)
    assert remaining(warm, IDENTITY) == pytest.approx(warm, abs=1e-3)
    assert saturation(remaining(grey, (grey + IDENTITY) / 2)) < 0.01


def test_only_a_like_scene_without_people_gives_its_palette():
    def share(one, other):
        return palette_share([scene(one)], scene(other[:, ::-1].copy()))

    assert share(COFFEE, COFFEE) > 0.8
    assert share(COFFEE, ROCKET) == 0
    assert share(ASTRONAUT[:130, 60:200], ASTRONAUT[:130, 60:200]) == 0
    night = COFFEE[::-1] // 2
    distances = [abs(graded(COFFEE, night, palette=x).mean() - night.mean()) for x in ("auto", 0)]
    assert distances[0] < 0.7 * distances[1]


def test_under_a_very_warm_cast_skin_is_no_greyer_than_grey():
    sunset = IDENTITY.copy()
    sunset[1:8, 1] = 0.18
    ramp = np.linspace((130, 130, 130), (160, 120, 100), 16).round().astype(np.uint8)
    warmth = look_up(as_table(believable(sunset, 1)), ramp[None])[0] @ TO_YIQ[:, 1]
    assert warmth.min() >= warmth[0] - 2
