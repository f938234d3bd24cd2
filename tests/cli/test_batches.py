from pathlib import Path

import pytest
from samples import error, files_here, frames_of, load, photo, save, video

from underpaint import Style, Stylizer, UnderpaintError

QUICK = ["--style", "sea", "--strength", 0]


@pytest.fixture
def album():
    Path("album").mkdir()
    return [save(photo(), f"album/{name}.png") for name in "ab"]


@pytest.mark.parametrize("output", ["out", "album"])
def test_a_batch_resumes(cli, album, output):
    cli("stylize", album[0], *QUICK, "-o", f"{output}/")
    Path(output, "a-sea.png").write_text("kept")
    status, lines = cli("stylize", "album", *QUICK, "-o", f"{output}/", "--skip-existing")
    assert (status, lines) == (0, ["1 painted, 0 failed, 0 skipped, 1 done already"])
    assert sorted(x.name for x in Path(output).glob("*sea*")) == ["a-sea.png", "b-sea.png"]
    assert Path(output, "a-sea.png").read_text() == "kept"


def test_in_a_mixed_batch_each_kind_takes_its_own_options(cli, album):
    video("album/c.mp4")
    options = "--end", 0.08, "--quality", 80, "--keep-metadata"
    status, (note, summary) = cli("stylize", "album", *QUICK, *options, "-o", "out/")
    assert (status, summary) == (0, "3 painted, 0 failed, 0 skipped")
    assert "c.mp4: metadata is kept only for still pictures" in note
    assert len(frames_of("out/c-sea.mp4")) == 2
    status, (line,) = cli("stylize", *album, *QUICK, *options, "-o", "stills/")
    assert (status, "is for clips" in line) == (1, True)


def test_one_output_is_skipped_too(cli, album, unchanged):
    Path("out.png").write_text("kept")
    status, (line,) = cli("stylize", album[0], *QUICK, "-o", "out.png", "--skip-existing")
    assert (status, "was left" in line) == (0, True)
    assert unchanged.write(album[0], "out.png", skip_existing=True).read_text() == "kept"
    with pytest.raises(UnderpaintError, match="is an input"):
        unchanged.write(album[0], album[0], skip_existing=True)
    status, (line,) = cli("stylize", album[0], *QUICK, "--skip-existing", "--overwrite")
    assert (status, "not both" in line) == (1, True)


def test_a_folder_of_styles_paints_each_input_in_each(cli, album):
    Path("looks").mkdir()
    Style.of("sea").save("looks/x.style")
    Path("looks/broken.jpg").write_text("no picture")
    Path("looks/notes.txt").touch()
    last = save(photo(name="rocket"), "looks/y.png")
    status, lines = cli("stylize", "album", "-s", "looks", "--method", "fast", "-o", "out/")
    assert (status, len(lines), lines[-1]) == (1, 2, "4 painted, 2 failed, 0 skipped")
    assert cli.out.split() == ["out/a-x.png", "out/b-x.png", "out/a-y.png", "out/b-y.png"]
    assert error(load("out/b-y.png"), Stylizer(last, method="fast").paint(photo())) < 1


def test_a_folder_of_styles_needs_styles_and_a_folder_to_fill(cli, album):
    Path("empty").mkdir()
    assert "no pictures or saved styles" in cli("stylize", album[0], "-s", "empty")[1][0]
    assert "need a folder" in cli("stylize", album[0], "-s", "album", "-o", "a.png")[1][0]


def test_a_folder_does_not_hide_a_shipped_style(cli, album):
    Path("sea").mkdir()
    assert cli("stylize", album[0], *QUICK) == (0, [])
    assert "a-sea.png" in files_here()


def test_a_reader_that_stops_early_causes_no_traceback(cli, monkeypatch):
    def closed(_):
        raise BrokenPipeError

    monkeypatch.setattr("sys.stdout.write", closed)
    assert cli("styles") == (1, [])
