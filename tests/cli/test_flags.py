from dataclasses import dataclass
from typing import Literal

import pytest

from underpaint.cli.flags import Parser, add_flags, from_flags


@dataclass(frozen=True)
class Inner:
    gain: float = 1
    """Up to 100% of it."""


@dataclass(frozen=True)
class Outer:
    inner: Inner = Inner()
    side_pair: tuple[int, int] = (1, 2)
    depths: tuple[int, ...] = (1,)
    count: Literal["auto"] | int = "auto"
    kind: Literal["a", "b"] | None = "a"
    is_on: bool = True


@pytest.fixture
def parser():
    add_flags(parser := Parser(), Outer())
    return parser


def test_flags_give_the_dataclass_back(parser):
    assert from_flags(parser.parse_args([]), Outer()) == Outer()
    words = "--inner.gain 0.5 --side-pair 3 4 --depths 5 6 7 --count 8 --kind None --no-is-on"
    expected = Outer(Inner(0.5), (3, 4), (5, 6, 7), 8, None, False)
    assert from_flags(parser.parse_args(words.split()), Outer()) == expected


def test_docstrings_are_the_help(parser):
    assert "Up to 100% of it. (default: 1)" in " ".join(parser.format_help().split())


@pytest.mark.parametrize("words", ["--kind c", "--count many", "--side-pair 1"])
def test_a_wrong_value_is_a_malformed_command(parser, words, capsys):
    with pytest.raises(SystemExit, match="2"):
        parser.parse_args(words.split())
    assert words.split()[0] in capsys.readouterr().err.splitlines()[-1]
