import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import PAINTING, error, files_here, load, photo, save, strokes, video

from underpaint import Stylizer, UnderpaintError
from underpaint.render.brushwork import keyframes
from underpaint.render.network import NetworkRenderer


def alone(stylizer, frame):
    """As the first frame of a clip."""
    return next(stylizer.stream([frame]))


def test_a_still_camera_gives_a_still_painting(either):
    first, *later = either.stream([photo()] * 30)
    assert max(error(first, frame) for frame in later) < 0.05


def test_the_noise_of_a_still_camera_moves_no_stroke(brushwork):
    noise = np.random.default_rng(0).normal(0, 2, (6, 128, 192, 1))
    frames = (photo(192, 128, "rocket") + noise).clip(0, 255).astype(np.uint8)
    first, *later = brushwork.stream(frames)
    assert max(error(first, frame) for frame in later) < 1


@pytest.mark.parametrize("options", [{}, {"strength": 0.6, "keep_colors": True}, {"mode": "photo"}])
def test_the_first_frame_is_the_still(style, options):
    stylizer, frame = Stylizer(style, **options), photo(160, 120, "astronaut")
    assert error(alone(stylizer, frame), stylizer.paint(frame)) < 3


def test_a_pan_carries_the_strokes_and_paints_what_comes_into_view(either):
    scene = photo(400, 200)
    first, *_, last = either.stream(scene[:, 6 * i : 6 * i + 320] for i in range(9))
    before, after = strokes(first)[:, 48:], strokes(last)
    assert np.corrcoef(before.ravel(), after[:, :-48].ravel())[0, 1] > 0.6
    fresh = strokes(alone(either, scene[:, 48:368]))
    assert after[:, -40:].std() > 0.6 * fresh[:, -40:].std()


def test_enlarged_strokes_of_the_network_are_steadied_too(style):
    stylizer, rng = Stylizer(style, method="fast", stroke=3), np.random.default_rng(0)
    noisy = photo(288, 192) + rng.normal(0, 2, (4, 192, 288, 3))
    frames = noisy.clip(0, 255).astype(np.uint8)
    steady, apart = list(stylizer.stream(frames)), [alone(stylizer, x) for x in frames[-2:]]
    calm, restless = (error(*map(strokes, x[-2:])) for x in (steady, apart))
    assert calm < 0.8 * restless


def test_frames_may_change_their_size(either):
    frames = [np.pad(photo(96, 64), ((16, 16), (0, 0), (0, 0))), photo(40, 12), photo(1, 1)]
    paintings = list(either.stream(frames))
    assert [x.shape for x in paintings] == [x.shape for x in frames]
    assert error(paintings[1], alone(either, frames[1])) < 1


def test_frames_keep_their_transparency(either):
    frames = np.zeros((4, 64, 96, 4), np.uint8)
    frames[1, 16:48, 20:76] = frames[2, 16:48, 24:80] = np.dstack(
        [photo(56, 32), np.full((32, 56), 255)]
    )
    frames[3] = np.dstack([photo(), np.full((64, 96), 128)])
    for frame, painting in zip(frames, either.stream(frames), strict=True):
        seen = frame[..., 3] > 0
        assert np.array_equal(painting[..., 3], frame[..., 3])
        assert not painting[~seen].any()
        if seen.any():
            assert error(painting[seen].mean(0)[:3], load(PAINTING).mean((0, 1))) < 30


def test_a_mask_stays_still_on_a_moving_clip(style, method):
    stylizer = Stylizer(style, method=method, mask=np.indices((64, 96))[1] < 48)
    frames = np.array([photo(110, 64)[:, 2 * i : 2 * i + 96] for i in range(5)])
    paintings = np.array(list(stylizer.stream(frames)))
    assert np.array_equal(paintings[:, :, 52:], frames[:, :, 52:])
    assert np.abs(paintings - frames.astype(int))[:, :, :44].mean((1, 2, 3)).min() > 30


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


def test_in_real_time_fast_motion_brings_no_early_keyframes(brushwork, monkeypatch):
    painted, paint = [], keyframes.paint
    monkeypatch.setattr(keyframes, "paint", lambda *given: painted.append(1) or paint(*given))
    scene = photo(384, 256)
    frames = [scene[:, 12 * i :][:, :128] for i in range(keyframes.INTERVAL + 1)]
    list(brushwork.stream(frames, real_time=True))
    assert len(painted) == 2
    list(brushwork.stream(frames))
    assert len(painted) > 4


def test_what_vanishes_leaves_no_ghost(either):
    scene = photo(384, 256)
    visited = scene.copy()
    visited[100:130, 180:210] = 0, 0, 255
    frames = either.stream([scene, visited, scene])
    # Mean colours, as the place is painted anew, with other strokes.
    clean, before, after = (x[105:125, 185:205].mean((0, 1)) for x in frames)
    assert error(after, clean) < 0.1 * error(before, clean)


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


def test_strokes_keep_their_size_and_contrast_through_a_zoom(brushwork):
    scene = Image.fromarray(photo(600, 400))
    boxes = ((3 * i, 2 * i, 600 - 3 * i, 400 - 2 * i) for i in range(24))
    frames = [np.array(scene.resize((240, 160), box=box)) for box in boxes]
    *_, last = brushwork.stream(frames)
    assert strokes(last, 1).std() > 0.65 * strokes(brushwork.paint(frames[-1]), 1).std()
