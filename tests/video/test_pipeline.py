import threading
from pathlib import Path

import numpy as np
import pytest
from samples import error, files_here, load, photo, save, video

from underpaint import Stylizer, UnderpaintError
from underpaint.render.network import NetworkRenderer


def alone(stylizer, frame):
    """As the first frame of a clip."""
    return next(stylizer.stream([frame]))


def test_a_still_camera_gives_a_still_painting(either):
    first, *later = either.stream([photo()] * 30)
    assert max(error(first, frame) for frame in later) < 0.05


def test_a_passer_by_does_not_change_the_rest_of_the_shot(either):
    scene = photo(384, 128)
    later = scene.copy()
    later[40:100, 330:380] = 255
    first, second = (x[:, :200] for x in either.stream([scene, later]))
    assert error(first, second) < error(first, alone(either, later)[:, :200]) / 2


def test_nothing_is_carried_across_a_cut(either):
    before, after = photo(), photo(name="astronaut")
    *_, last = either.stream([before] * 3 + [after])
    assert error(last, alone(either, after)) < 1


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


def test_what_vanishes_leaves_no_ghost(either):
    scene = photo(384, 256)
    visited = scene.copy()
    visited[100:130, 180:210] = 0, 0, 255
    clean, before, after = (x[105:125, 185:205] for x in either.stream([scene, visited, scene]))
    assert error(after, clean) < 0.15 * error(before, clean)


@pytest.mark.parametrize(("method", "regions"), [("fast", 1), ("fast", 2), ("brushwork", 1)])
def test_a_file_is_painted_as_its_frames_are_in_a_stream(style, other_style, method, regions):
    left = np.indices((64, 96))[1] < 48
    stylizer = Stylizer([style, other_style][:regions], mask=[left, ~left][:regions], method=method)
    frames = [photo(104, 64)[:, i : i + 96] for i in range(5)] + [photo(name="astronaut")] * 3
    Path("clip").mkdir()
    for i, frame in enumerate(frames):
        save(frame, f"clip/{i}.png")
    heard = []
    out = stylizer.write("clip", "out/", progress=lambda *counts: heard.append(counts))
    assert np.array_equal(
        [load(x) for x in sorted(out.glob("*.png"))], list(stylizer.stream(frames))
    )
    assert heard == [(i + 1, 8) for i in range(8)]


def test_a_renderer_s_own_state_lasts_for_one_shot(stylizer, monkeypatch):
    def count_frames(self, canvas, region, found, past):
        past.state = (past.state or 0) + 1
        return np.full_like(canvas.photo, past.state)

    monkeypatch.setattr(NetworkRenderer, "frame", count_frames)
    frames = [photo()] * 3 + [photo(name="astronaut")] * 2
    assert [frame.max() for frame in stylizer.stream(frames)] == [1, 2, 3, 1, 2]


def test_a_failure_in_mid_clip_leaves_no_file_and_no_thread(stylizer):
    def fail(done, _):
        if done == 3:
            raise UnderpaintError("enough")

    video("a.mp4")
    before = set(threading.enumerate())
    with pytest.raises(UnderpaintError, match="enough"):
        stylizer.write("a.mp4", "b.mp4", progress=fail)
    assert set(threading.enumerate()) <= before
    assert files_here() == ["a.mp4"]
