import numpy as np
from samples import error, photo

from underpaint.painting.memory import Memory


def alone(stylizer, frame):
    """As the first frame of a clip."""
    return next(stylizer.stream([frame]))


def test_a_still_camera_gives_a_still_painting(stylizer):
    first, *later = stylizer.stream([photo()] * 30)
    assert max(error(first, frame) for frame in later) < 0.05


def test_a_passer_by_does_not_change_the_rest_of_the_shot(stylizer):
    scene = photo(384, 128)
    later = scene.copy()
    later[40:100, 330:380] = 255
    first, second = (x[:, :200] for x in stylizer.stream([scene, later]))
    assert error(first, second) < error(first, alone(stylizer, later)[:, :200]) / 2


def test_nothing_is_carried_across_a_cut(stylizer):
    before, after = photo(), photo(name="astronaut")
    *_, last = stylizer.stream([before] * 3 + [after])
    assert error(last, alone(stylizer, after)) < 1


def test_a_fade_from_black_is_followed(stylizer):
    frames = [(photo() * level).astype(np.uint8) for level in np.linspace(0, 1, 25)]
    *_, last = stylizer.stream(frames)
    assert error(last, alone(stylizer, frames[-1])) < 12


def test_strokes_are_calmer_than_frame_by_frame_on_a_noisy_pan(stylizer):
    scene, rng = photo(300, 160), np.random.default_rng(0)
    noisy = (scene[:, 3 * i : 3 * i + 240] + rng.normal(0, 2, (160, 240, 3)) for i in range(6))
    frames = [frame.clip(0, 255).astype(np.uint8) for frame in noisy]
    steady, apart = list(stylizer.stream(frames)), [alone(stylizer, x) for x in frames]
    calm, restless = (error(x[-1][:, 40:200], x[-2][:, 43:203]) for x in (steady, apart))
    assert calm < 0.7 * restless


def test_colour_that_the_network_takes_back_leaves_only_a_faint_trail():
    memory, scene, sky = Memory(), photo(), np.full_like(photo(), 100)
    memory.settle(scene, sky + 80, 0)
    *_, last = (memory.settle(scene, sky, 0) for _ in range(8))
    assert 0 < error(last, sky) < 9


def test_a_change_of_hue_alone_is_not_held():
    memory, red, green = (
        Memory(),
        *(np.full((64, 64, 3), x, "u1") for x in ((200, 0, 0), (0, 102, 0))),
    )
    memory.settle(red, red, 0)
    assert error(memory.settle(green, green, 0), green) == 0


def test_what_vanishes_leaves_no_ghost(stylizer):
    scene = photo(384, 256)
    visited = scene.copy()
    visited[100:130, 180:210] = 0, 0, 255
    clean, before, after = (x[105:125, 185:205] for x in stylizer.stream([scene, visited, scene]))
    assert error(after, clean) < 0.15 * error(before, clean)
