import signal

import pytest

from underpaint.cli.signals import HANG_UPS, interruptible

STOPS = [signal.SIGTERM, *HANG_UPS]


@pytest.fixture(autouse=True)
def _usual_handlers():
    before = {stop: signal.signal(stop, signal.SIG_DFL) for stop in STOPS}
    yield
    for stop, handler in before.items():
        signal.signal(stop, handler)


@pytest.mark.parametrize("stop", STOPS)
def test_the_first_signal_interrupts_and_a_second_lets_the_cleaning_up_finish(stop):
    with interruptible():
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(stop)
        signal.raise_signal(stop)
    assert {signal.getsignal(stop) for stop in STOPS} == {signal.SIG_DFL}


@pytest.mark.parametrize("stop", HANG_UPS)
def test_a_hang_up_stays_ignored_under_nohup(stop):
    signal.signal(stop, signal.SIG_IGN)
    with interruptible():
        assert signal.getsignal(stop) is signal.SIG_IGN
