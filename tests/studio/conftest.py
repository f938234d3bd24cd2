import threading

import httpx
import pytest
from browsing import User, running

from underpaint.bench.browser import chromium
from underpaint.studio.views import Views


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    with running(tmp_path_factory.mktemp("kept")) as studio:
        yield studio


@pytest.fixture
def client(served):
    with httpx.Client(base_url=served.url + "api/", timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, request, monkeypatch):
    """It fails its test by an error in a script, or a request to anywhere else."""
    if "tiles" not in request.node.name:  # a gallery takes seconds to paint
        monkeypatch.setattr(Views, "tile", Views.original)
    problems, own = [], ("http://127.0.0.1:", "data:")
    with browser.new_context(viewport={"width": 900, "height": 640}) as context:
        page = context.new_page()
        page.on("pageerror", lambda failure: problems.append(failure))
        page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
    assert not problems


@pytest.fixture
def user(page, served):
    yield User(page, served.url)
    served.studio.sessions.open.clear()
    served.studio.shelf.sweep(idle=0)


@pytest.fixture
def hold(monkeypatch):
    """Makes the server's next call of a function wait. Gives the events `reached` and `free`."""
    events = []

    def hold(owner, name):
        function, reached, free = getattr(owner, name), threading.Event(), threading.Event()

        def held(*arguments):
            if not reached.is_set():
                reached.set()
                free.wait()
            return function(*arguments)

        monkeypatch.setattr(owner, name, held)
        events.append(free)
        return reached, free

    yield hold
    for event in events:
        event.set()
