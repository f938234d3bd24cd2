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
