import numpy as np
import pytest
from samples import error, photo

from underpaint.video.flow import FlowBlender, MotionTracker


def blended(frames, paintings):
    """The last painting, after blending."""
    blender, tracker = FlowBlender(), MotionTracker(careful=False)
    for frame, painting in zip(frames, paintings, strict=True):
        blender.motion = tracker.follow(frame)
        result = blender.blend(painting)
    return result


def test_the_flow_points_to_where_each_pixel_was():
    tracker, scene = MotionTracker(careful=False), photo(200, 128)
    assert tracker.follow(scene[:, :192]).flow is None
    motion = tracker.follow(scene[:, 3:195])
    assert error(np.median(motion.flow, (0, 1)), [3, 0]) < 0.2


@pytest.mark.parametrize("speed", [0, 2])
def test_a_careful_flow_carries_a_noisy_sky_with_the_camera_and_a_figure_by_itself(speed):
    scene, tracker, rng = photo(330, 240), MotionTracker(careful=True), np.random.default_rng(0)
    scene[:100] = 150
    for i in range(2):
        frame = scene[:, speed * i :][:, :320].copy()
        frame[150 + 3 * i :, 40:][:60, :60] = photo(60, 60, "astronaut")
        noisy = (frame + rng.normal(0, 3, frame.shape)).clip(0, 255)
        motion = tracker.follow(noisy.astype(np.uint8))
    assert np.abs(motion.flow[:80] - (speed, 0)).max() < 0.15
    assert error(np.median(motion.flow[165:200, 50:90], (0, 1)), [0, -3]) < 0.3


def test_colour_that_the_network_takes_back_leaves_only_a_faint_trail():
    sky = np.full_like(photo(), 100)
    assert 0 < error(blended([photo()] * 9, [sky + 80] + [sky] * 8), sky) < 9


def test_strips_leave_no_seams(monkeypatch):
    scene = photo(660, 480)
    frames = [np.ascontiguousarray(scene[:, i : i + 640]) for i in (0, 3)]
    paintings = [frames[0][::-1].copy(), frames[1]]
    in_strips = blended(frames, paintings)
    monkeypatch.setattr("underpaint.video.flow.strips", lambda x: [slice(0, len(x))])
    assert np.array_equal(in_strips, blended(frames, paintings))


def test_a_change_of_hue_alone_is_not_held():
    frames = [np.full((64, 64, 3), x, "u1") for x in ((200, 0, 0), (0, 102, 0))]
    assert error(blended(frames, frames), frames[1]) == 0
