import threading

import httpx
import pytest

from underpaint.studio.server import site


@pytest.fixture(scope="package")
def served():
    with site(max_upload=3_000_000) as studio:
        thread = threading.Thread(target=studio.run)
        thread.start()
        yield studio
        studio.server.should_exit = True
        thread.join()


@pytest.fixture
def client(served):
    with httpx.Client(base_url=served.url + "api/", timeout=120, trust_env=False) as client:
        yield client
