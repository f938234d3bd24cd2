import numpy as np
import pytest
from samples import error, photo

from underpaint import Stylizer
from underpaint.video.fades import Fade, FadeTracker
from underpaint.video.shot import CutDetector, thumbnail_of

SCENES = ["coffee", "rocket", "astronaut"]
SHADES = pytest.mark.parametrize("shade", [0, 255], ids=["black", "white"])


def faded(picture, level, shade=0):
    return (shade + level * (picture - np.float32(shade))).round().astype(np.uint8)


def grainy(picture, deviation, count):
    noise = np.random.default_rng(0).normal(0, deviation, (count, *picture.shape[:2], 1))
    return list((picture + noise).clip(0, 255).astype(np.uint8))


def levels_of(frames):
    tracker = FadeTracker()
    return np.array([tracker.follow(frame).level for frame in frames])


def night(lamps):
    picture = faded(photo(192, 128), 0.1 if lamps else 0.22)
    picture[60:63, 20::40] = picture[60:63, 21::40] = 255 * lamps
    return picture


def snow():
    return faded(photo(192, 128), 0.22, 255)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_fade_scales_the_distance_from_its_shade(dtype):
    unit = np.iinfo(dtype).max // 255
    pixels = np.array([[[55, 155, 255, 255]]], dtype) * dtype(unit)
    assert (Fade(False, 0.2).redo(pixels) / unit).tolist() == [[[11, 31, 51, 255]]]
    assert (Fade(True, 0.2).redo(pixels) / unit).tolist() == [[[215, 235, 255, 255]]]
    assert np.array_equal(Fade(True, 0.2).undo(Fade(True, 0.2).redo(pixels)), pixels)


@SHADES
@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize("length", [6, 25, 150])
def test_the_level_follows_a_fade_out_a_pause_and_a_fade_in(shade, name, length):
    ramp, wide = np.linspace(1, 0, length), photo(160, 96, name)
    truth = np.concatenate([ramp, np.zeros(40), ramp[::-1]])
    sway = (8 + 8 * np.sin(np.arange(len(truth)) / 9)).astype(int)
    frames = (faded(wide[:, x : x + 144], y, shade) for x, y in zip(sway, truth, strict=True))
    found = levels_of(frames)
    assert np.abs(found - truth).max() < 0.3
    assert np.abs(found - truth)[truth < 0.3].max() < 0.12


@pytest.mark.parametrize("scene", [night(lamps=True), night(lamps=False), snow()])
def test_night_and_snow_are_no_fade(scene):
    assert levels_of(grainy(scene, 2, 30)).min() == 1


def test_a_lamp_that_leaves_and_a_wall_that_comes_are_no_fade():
    wall = photo(192, 128)
    wall[:, 20:] = 20
    assert levels_of([night(lamps=True)] * 3 + [faded(photo(192, 128), 0.1)]).min() == 1
    assert levels_of([photo(192, 128, "astronaut"), np.maximum(wall, night(True))]).min() == 1


def test_a_lasting_change_of_light_becomes_the_usual():
    truth = [*np.linspace(1, 0.4, 10), *[0.4] * 40]
    found = levels_of(faded(photo(), level) for level in truth)
    assert found[9] < 0.55 < 1 == found[-1]


def test_a_blank_shot_keeps_its_level():
    found = levels_of(grainy(np.full((64, 96, 3), 16), 3, 100))
    assert found.max() < 0.15
    assert np.ptp(found) < 0.03


def test_what_is_transparent_is_not_black():
    clear = np.zeros((64, 96, 4), np.uint8)
    figure = clear.copy()
    figure[20:40, 30:60] = 20, 20, 20, 255
    assert levels_of([clear, figure, clear]).min() == 1


@SHADES
def test_a_quick_fade_is_no_cut_but_a_cut_to_a_fainter_scene_is(shade):
    def cuts(*frames):
        detector = CutDetector()
        return [detector.is_cut(thumbnail_of(frame)) for frame in frames]

    assert not any(cuts(*(faded(photo(), x, shade) for x in np.linspace(1, 0.2, 5))))
    for level in (0, 0.2, 0.6):
        assert cuts(photo(), faded(photo(name="astronaut"), level, shade)) == [False, True]


@SHADES
@pytest.mark.parametrize("way", [1, -1], ids=["out", "in"])
def test_a_fade_stays_a_fade(either, shade, way):
    truth = np.linspace(1, 0, 7)[::way]
    paintings = list(either.stream(faded(photo(), level, shade) for level in truth))[::way]
    reach = np.array([np.abs(painting - float(shade)).mean() for painting in paintings])
    assert reach[-1] == 0
    assert np.abs(reach / reach[0] - truth[::way]).max() < 0.25
    assert reach[-2] / reach[0] < 0.25


@SHADES
def test_after_a_fade_in_the_shot_looks_as_without_it(either, shade):
    picture = photo(name="rocket")
    *_, last = either.stream(faded(picture, min(i / 6, 1), shade) for i in range(14))
    expected = next(either.stream([picture]))
    assert error(broadly(last), broadly(expected)) < 10


def test_after_a_dissolve_to_a_darker_scene_the_shot_looks_as_without_it(either):
    before, after = photo(name="astronaut"), faded(photo(name="rocket"), 0.6)
    shares = (min(i / 8, 1) for i in range(33))
    *_, last = either.stream((before * (1 - x) + after * x).astype(np.uint8) for x in shares)
    assert error(broadly(last), broadly(next(either.stream([after])))) < 10


def broadly(painting):
    """The colours of 4 x 6 parts, whatever their strokes."""
    return painting.reshape(4, 16, 6, 16, 3).mean((1, 3))


@pytest.mark.parametrize(("level", "grain"), [(16, 2), (16, 5), (28, 3), (40, 2), (240, 2)])
def test_a_blank_grainy_clip_keeps_its_tone_and_is_calm(either, level, grain):
    frames = grainy(np.full((256, 384, 3), level), grain, 5)
    paintings = np.array(list(either.stream(frames)), float)
    assert abs(paintings.mean() - level) < 45
    assert np.abs(np.diff(paintings, axis=0)).mean() < grain


@pytest.mark.parametrize("scene", [night(lamps=True), snow()], ids=["night", "snow"])
def test_night_and_snow_are_painted_as_their_stills(brushwork, scene):
    assert error(next(brushwork.stream([scene])), brushwork.paint(scene)) < 3


def test_a_cut_from_black_starts_at_full_light(stylizer):
    dim = faded(photo(), 0.6)
    *_, last = stylizer.stream([0 * dim, 0 * dim, dim])
    assert error(last, next(stylizer.stream([dim]))) < 1


def test_what_a_mask_leaves_is_exact_during_a_fade(style):
    stylizer = Stylizer(style, method="fast", mask=np.indices((64, 96))[1] < 48)
    frames = [faded(photo(), level) for level in (1, 0.8, 0.6, 0.4, 0.2, 0.02)]
    assert np.array_equal(
        np.array(list(stylizer.stream(frames)))[:, :, 52:], np.array(frames)[:, :, 52:]
    )
