import numpy as np
from samples import error, photo


def test_a_passer_by_does_not_change_the_rest_of_the_shot(stylizer):
    scene = photo(384, 128)
    later = scene.copy()
    later[40:100, 330:380] = 255
    first, second = (x[:, :200] for x in stylizer.stream([scene, later]))
    alone = stylizer.paint(later)[:, :200]
    assert error(first, second) < error(first, alone) / 2


def test_nothing_is_carried_across_a_cut(stylizer):
    before, after = photo(), photo(name="astronaut")
    *_, last = stylizer.stream([before] * 3 + [after])
    assert error(last, stylizer.paint(after)) < 1


def test_a_fade_from_black_is_followed(stylizer):
    frames = [(photo() * level).astype(np.uint8) for level in np.linspace(0, 1, 25)]
    *_, last = stylizer.stream(frames)
    assert error(last, stylizer.paint(frames[-1])) < 12


def test_strokes_are_calmer_than_frame_by_frame_on_a_noisy_pan(stylizer):
    scene, rng = photo(300, 160), np.random.default_rng(0)
    noisy = (scene[:, 3 * i : 3 * i + 240] + rng.normal(0, 2, (160, 240, 3)) for i in range(6))
    frames = [frame.clip(0, 255).astype(np.uint8) for frame in noisy]
    steady, apart = list(stylizer.stream(frames)), list(map(stylizer.paint, frames))
    calm, restless = (error(x[-1][:, 40:200], x[-2][:, 43:203]) for x in (steady, apart))
    assert calm < 0.7 * restless


def test_what_vanishes_leaves_no_ghost(stylizer):
    scene = photo(384, 256)
    visited = scene.copy()
    visited[100:130, 180:210] = 0, 0, 255
    clean, before, after = (x[105:125, 185:205] for x in stylizer.stream([scene, visited, scene]))
    assert error(after, clean) < 0.15 * error(before, clean)
