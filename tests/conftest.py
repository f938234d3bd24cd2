import pytest
from samples import PAINTING, photo

from underpaint import Style, Stylizer
from underpaint.cli import main


@pytest.fixture(scope="session")
def style():
    return Style.of(PAINTING)


@pytest.fixture(scope="session")
def other_style():
    return Style.of(photo(128, 96)[..., ::-1])


@pytest.fixture(scope="session")
def stylizer(style):
    """By the fast method, as brushwork takes most of a second for a picture of any size."""
    return Stylizer(style, method="fast")


@pytest.fixture(scope="session")
def brushwork(style):
    return Stylizer(style)


@pytest.fixture(params=["brushwork", "fast"])
def method(request):
    """For a promise that both methods make."""
    return request.param


@pytest.fixture
def either(method, brushwork, stylizer):
    """A stylizer for each `method`."""
    return brushwork if method == "brushwork" else stylizer


@pytest.fixture(scope="session")
def unchanged(style):
    """Shows what reading and writing alone do to a file."""
    return Stylizer(style, strength=0)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Runs the command line; gives its exit status and the lines on standard error."""

    def run(*words):
        status = main([str(word) for word in words])
        captured = capsys.readouterr()
        run.out = captured.out
        return status, captured.err.splitlines()

    return run
