from itertools import islice

import numpy as np
import pytest

from underpaint import UnderpaintError
from underpaint.bench.timing import command, filmed
from underpaint.video.flow import MotionTracker
from underpaint.video.shot import CutDetector, thumbnail_of


def test_a_command_s_memory_is_its_own_and_not_this_process_s():
    ballast = np.ones(400_000_000, np.uint8)
    assert 20 < command("styles")[1] < ballast.nbytes / 1e6


def test_a_command_that_fails_is_not_measured():
    with pytest.raises(UnderpaintError, match=r"gone\.png: no such file"):
        command("inspect", "gone.png")


def test_the_filmed_scene_is_one_shot_with_motion_that_no_camera_explains():
    frames, cuts = list(islice(filmed(320, 180), 60)), CutDetector()
    assert not any(cuts.is_cut(thumbnail_of(frame)) for frame in frames)
    _, motion = map(MotionTracker(careful=True).follow, frames[:2])
    least, usual, most = np.percentile(motion.flow[..., 0], (1, 50, 99))
    assert least + 1 < usual < most - 0.3
    assert usual > 0.5
