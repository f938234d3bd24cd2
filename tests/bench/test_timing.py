import numpy as np
import pytest

from underpaint import UnderpaintError
from underpaint.bench.timing import command


def test_a_command_s_memory_is_its_own_and_not_this_process_s():
    ballast = np.ones(400_000_000, np.uint8)
    assert 20 < command("styles")[1] < ballast.nbytes / 1e6


def test_a_command_that_fails_is_not_measured():
    with pytest.raises(UnderpaintError, match=r"gone\.png: no such file"):
        command("inspect", "gone.png")
