import random
from types import SimpleNamespace

import pytest

from underpaint.watermark import aont


@pytest.fixture(scope="module", autouse=True)
def _repeatable_keys():
    """The keys decide which bits a JPEG damages, so a failure should come again with the same."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(aont, "os", SimpleNamespace(urandom=random.Random(0).randbytes))
        yield
