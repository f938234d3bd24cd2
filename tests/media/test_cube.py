from pathlib import Path

import numpy as np
import pytest
from samples import error, load, photo, save, video

from underpaint import Style, Stylizer, UnderpaintError, compare
from underpaint.media import cube
from underpaint.media.cube import cube_text, lattice, read_cube
from underpaint.render.tables import look_up

ROWS = cube_text(lattice(2)).split("\n", 2)[2]


def written(text, name="look.cube"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(name)


@pytest.mark.parametrize("nodes", [2, 33])
@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(320, 320, 3), (1, 40_000, 3)])
def test_a_table_is_applied_exactly_at_any_depth_and_size(nodes, kind, shape):
    pixels = np.random.default_rng(0).integers(np.iinfo(kind).max + 1, size=shape).astype(kind)
    assert error(look_up(1 - lattice(nodes)[..., ::-1], pixels), ~pixels[..., ::-1]) < 0.01


def test_a_lut_is_a_style_for_pictures_and_needs_no_mode(cli):
    written(cube_text(lattice(5)[..., ::-1]), "swap.CUBE")
    picture = np.dstack([photo(), np.full((64, 96), 200, np.uint8)])
    assert cli("stylize", save(picture, "a.png"), "--style", "swap.CUBE") == (0, [])
    assert np.array_equal(load("a-swap.png"), picture[..., [2, 1, 0, 3]])
    assert np.array_equal(
        Stylizer("sea").replace(style="swap.CUBE").paint(photo()), photo()[..., ::-1]
    )


def test_a_folder_of_luts_can_be_compared():
    Path("luts").mkdir()
    written(cube_text(0 * lattice(2) + (0, 1, 0)), "luts/green.cube")
    assert (np.array(compare(photo(), "luts")) == (0, 255, 0)).all(2).sum() == 96 * 64


def test_every_frame_goes_through_a_lut_as_it_is_fades_and_all():
    style = written(cube_text(0.2 + 0.5 * lattice(3)))
    frames = [(photo() * x).astype(np.uint8) for x in np.linspace(1, 0, 10)]
    Stylizer(style).write(video("a.mkv", frames, layout="yuv444p", options={"qp": "0"}), "out/")
    for frame, path in zip(frames, sorted(Path("out").iterdir()), strict=True):
        assert error(load(path), 51 + frame / 2) < 1


def test_luts_mix_with_each_other_and_with_a_reference():
    negative, plain = written(cube_text(1 - lattice(2))), written(cube_text(lattice(9)), "b.cube")
    assert error(Stylizer([negative, plain], weights=[1, 3]).paint(photo()), 64 + photo() / 2) < 1
    graded = Stylizer("sea", mode="photo").paint(photo())
    assert error(next(Stylizer(["sea", plain]).stream([photo()])), graded / 2 + photo() / 2) < 1


@pytest.mark.parametrize(
    ("text", "function"),
    [
        (
            b'\xef\xbb\xbf# a\r\nTITLE "\xe9 #1"\r\n\r\nLUT_3D_SIZE 2\r\n' + ROWS.encode(),
            lambda x: x,
        ),
        (
            f"LUT_3D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 2 4\n{ROWS}# end",
            lambda x: x / (1, 2, 4),
        ),
        (f"LUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE -1 1\n{ROWS}", lambda x: (x + 1) / 2),
        ("LUT_1D_SIZE 2\n1 0 0\n0 1 .5\n", lambda x: (1, 0, 0) + x * (-1, 1, 0.5)),
        (f"LUT_1D_SIZE 2\nLUT_3D_SIZE 2\n0 0 0\n.5 .5 .5\n{ROWS}", lambda x: x / 2),
    ],
)
def test_the_forms_that_editors_write(text, function):
    table = read_cube(written(text))
    assert np.abs(table - function(lattice(len(table)))).max() < 1e-5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        (ROWS, "no LUT_3D_SIZE"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a .cube LUT"),
        (f"LUT_3D_SIZE 3\n{ROWS}", "27 rows"),
        (f"LUT_3D_SIZE two\n{ROWS}", "whole number"),
        (f"LUT_3D_SIZE 100000\n{ROWS}", "over the limit"),
        (f"LUT_3D_SIZE 2\n{ROWS}1 1", "not a .cube LUT"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 nan 1", "three numbers"),
        (f"LUT_3D_SIZE 2\nDOMAIN_MAX 0 0 0\n{ROWS}", "range is empty"),
        (f"LUT_3D_SIZE 2\nDOMAIN_MAX 1 1\n{ROWS}", "not a .cube LUT"),
        ("#" * 2000, "over the limit"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_gets_one_line(text, message, monkeypatch):
    monkeypatch.setattr(cube, "MAX_BYTES", 1000)
    with pytest.raises(UnderpaintError, match=f"^look.cube: .*{message}.*$"):
        Stylizer(written(text))


def test_what_a_lut_cannot_do_is_refused():
    style = written(cube_text(lattice(2)))
    for options in ({"mode": "art"}, {"palette": 0}, {"palette": 1}):
        with pytest.raises(UnderpaintError, match="a LUT is for the photo mode"):
            Stylizer(style, **options)
    with pytest.raises(UnderpaintError, match="needs no analysis or saving"):
        Style.of(style).save("a.style")
    with pytest.raises(UnderpaintError, match="no such file"):
        Stylizer("absent.cube")
