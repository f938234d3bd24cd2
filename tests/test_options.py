import inspect
from dataclasses import fields

import pytest
from samples import photo

from underpaint import Stylizer, UnderpaintError
from underpaint.options import Options


def test_every_option_is_a_named_and_typed_keyword():
    parameters = inspect.signature(Stylizer).parameters
    assert all(parameters[x.name].annotation == x.type for x in fields(Options))
    with pytest.raises(TypeError, match="strenght"):
        Stylizer("sea", strenght=0.5)


def test_auto_strokes_grow_with_the_picture():
    sizes = [(512, 512), (1920, 1080), (3840, 2160), (4000, 3000), (12000, 8000)]
    assert [Options().magnification(size) for size in sizes] == [1, 1, 3, 3, 10]


@pytest.mark.parametrize(
    "bad",
    [
        {"strength": 1.5},
        {"strength": float("nan")},
        {"stroke": "big"},
        {"stroke": 0},
        {"size": 0},
        {"weights": [1, 2]},
        {"weights": [0]},
        {"weights": [float("nan")]},
        {"mask": [photo(), photo()]},
        {"method": "slow"},
        {"steps": 50},
        {"steps": 50, "method": "fast"},
        {"steps": 50, "method": "wct"},
        {"steps": 0, "method": "best"},
    ],
)
def test_bad_options_are_named(style, bad):
    with pytest.raises(UnderpaintError, match=next(iter(bad))):
        Stylizer(style, **bad)
