from pathlib import Path

from samples import photo

from underpaint import Stylizer


def test_inspect_warns_of_format_1_alone(cli):
    Stylizer("sea", method="fast", reversible=True)(photo(256, 192)).save("new.png")
    for path, is_old in (
        (Path(__file__).parents[1] / "data/carrier.v1.png", True),
        ("new.png", False),
    ):
        assert cli("inspect", path) == (0, [])
        assert ("holds a photo" in cli.out, "format 1" in cli.out) == (True, is_old)
