import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from samples import error, files_here, frames_of, load, photo, save, video

from underpaint import Stylizer
from underpaint.style.style import names

COMMAND = [sys.executable, "-m", "underpaint", "stylize"]
FAST = ["--method", "fast"]
STYLE = ["--style", "starry-night", *FAST]


@pytest.fixture
def source():
    return save(photo(), "photo.png")


def test_the_name_comes_from_content_and_style(cli, source):
    save(photo(name="astronaut"), "my.style.jpg")
    assert cli("stylize", source, "--style", "my.style.jpg") == (0, [])
    assert cli.out == "photo-my.style.png\n"
    assert error(load("photo-my.style.png"), Stylizer("my.style.jpg").paint(source)) < 1


def test_controls_have_the_names_of_the_api(cli, source):
    mask = save(photo()[..., 0], "mask.png")
    words = "--strength 0.7 --keep-colors --stroke 2 --size 48 --weights 1 3 -o out.png".split()
    assert cli("stylize", source, *STYLE, "--style", source, "--mask", mask, *words)[0] == 0
    options = {"strength": 0.7, "keep_colors": True, "stroke": 2, "size": 48, "weights": [1, 3]}
    expected = Stylizer(["starry-night", source], mask=mask, method="fast", **options).paint(source)
    assert error(load("out.png"), expected) < 1


def test_an_output_is_replaced_only_on_request(cli, source):
    Path("out.png").write_text("mine")
    assert cli("stylize", source, *STYLE, "-o", "out.png")[0] == 1
    assert Path("out.png").read_text() == "mine"
    assert cli("stylize", source, *STYLE, "-o", "out.png", "--overwrite")[0] == 0
    assert load("out.png").shape == photo().shape


@pytest.mark.parametrize("output", ["photo.png", "style.png", "link.png", "hard.png"])
def test_an_input_is_never_overwritten(cli, source, output):
    save(photo(), "style.png")
    Path("link.png").symlink_to(source)
    Path("hard.png").hardlink_to(source)
    status, (line,) = cli("stylize", source, "--style", "style.png", "-o", output, "--overwrite")
    assert (status, "is an input" in line) == (1, True)
    assert error(load(output), photo()) == 0


@pytest.mark.parametrize("role", ["content", "style", "mask"])
@pytest.mark.parametrize("fault", ["missing", "empty", "text", "truncated"])
def test_a_bad_file_gets_one_line_and_leaves_nothing(cli, source, role, fault):
    data = {"empty": b"", "text": b"hello\n" * 500, "truncated": source.read_bytes()[:3000]}
    if fault in data:
        Path("bad.png").write_bytes(data[fault])
    given, before = (
        dict.fromkeys(["content", "style", "mask"], source) | {role: "bad.png"},
        files_here(),
    )
    status, (line,) = cli(
        "stylize", given["content"], "-s", given["style"], "--mask", given["mask"]
    )
    assert status == 1
    assert line.startswith("underpaint: bad.png: ")
    assert files_here() == before


def test_a_hostile_name_stays_one_line_of_text(cli):
    _, (line,) = cli("stylize", "a\n\x1b[31m.png", *STYLE)
    assert r"a\n\x1b[31m.png" in line


def test_an_unknown_output_format_lists_the_known(cli, source):
    status, (line,) = cli("stylize", source, *STYLE, "-o", "out.xyz")
    assert (status, ".png" in line) == (1, True)


def test_a_folder_goes_on_past_strays_and_bad_files(cli):
    Path("in/deeper").mkdir(parents=True)
    for name in ("a.jpg", "a.png", "b.ppm", "b.png"):
        save(photo(), f"in/{name}")
    video("in/c.mp4")
    Path("in/broken.jpg").write_text("no")
    Path("in/notes.txt").write_text("hello")
    status, lines = cli("stylize", "in", *STYLE, "-o", "out/")
    assert (status, lines[-1]) == (1, "5 painted, 1 failed, 2 skipped")
    assert len(list(Path("out").iterdir())) == 5
    assert len(frames_of("out/c-starry-night.mp4")) == 10


def test_several_inputs_need_a_folder(cli, source):
    other = save(photo(), "other.png")
    assert cli("stylize", source, other, *STYLE, "-o", "out.png")[0] == 1
    assert cli("stylize", source, other, *STYLE, "-o", "out") == (
        0,
        ["2 painted, 0 failed, 0 skipped"],
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.mp4 -o b.mp4 --fps 12", "fps is only"),
        ("photo.png --fps 25", "fps is only"),
        ("frames -o out/ --fps 12", "fps is only"),
        ("photo.png --steps 5", "steps are for"),
        ("photo.png --method wct --steps 5", "steps are for"),
        ("photo.png --passphrase", "needs --reversible"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(cli, source, words, cause):
    video("a.mp4")
    Path("frames").mkdir()
    save(photo(), "frames/1.png")
    before = files_here()
    status, (line,) = cli("stylize", *STYLE, *words.split())
    assert (status, cause in line, files_here()) == (1, True, before)


def test_fps_sets_the_rate_of_a_folder_of_frames(cli):
    Path("frames").mkdir()
    for i in range(3):
        save(photo(), f"frames/{i}.png")
    assert cli("stylize", "frames", *STYLE, "--fps", "10", "-o", "a.mp4")[0] == 0
    assert [frame.time for frame in frames_of("a.mp4")] == pytest.approx([0, 0.1, 0.2])


@pytest.mark.parametrize(
    "words",
    [
        "stylize art.png -s sea --method fast -o out.png",
        "restyle art.png -s sea --method fast -o out.png",
        "lut art.png -s sea -o out.cube",
        "save-style art.png -o out.style",
        "restore art.png -o out.png",
    ],
)
def test_an_output_that_appears_meanwhile_is_kept(cli, monkeypatch, words):
    Stylizer("sea", method="fast", reversible=True)(photo(256, 192)).save("art.png")
    target, fsync = Path(words.split()[-1]), os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (target.write_text("theirs"), fsync(file)))
    status, (line,) = cli(*words.split())
    assert (status, "exists already" in line, target.read_text()) == (1, True, "theirs")


def test_styles_are_listed_and_saved(cli, source):
    assert cli("styles")[0] == 0
    assert [line.split()[0] for line in cli.out.splitlines()] == names()
    assert cli("save-style", source)[0] == cli("stylize", source, "--style", "photo.style")[0] == 0
    assert error(load("photo-photo.png"), Stylizer(source).paint(source)) < 1


@pytest.mark.parametrize(
    ("given", "output"), [("photo.png", "o.png"), ("a.mp4", "o.mp4"), ("a.mp4", "f/")]
)
def test_a_failed_write_leaves_nothing(source, given, output):
    video("a.mp4")
    before = files_here()
    done = subprocess.run(
        [*COMMAND, given, *STYLE, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),  # a full disk
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, f"underpaint: {Path(output)}: file too large\n")
    assert files_here() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_leaves_nothing(stop):
    video("a.mp4", [photo(320, 240)] * 1000, range(0, 40_000, 40), options={"preset": "ultrafast"})
    with subprocess.Popen(
        [*COMMAND, "a.mp4", *STYLE, "-o", "b.mp4"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not list(Path().glob(".underpaint-*/b.mp4")):
            time.sleep(0.01)
        process.send_signal(stop)
        assert process.communicate()[1].startswith(b"underpaint: interrupted")
    assert process.returncode == 130
    assert files_here() == ["a.mp4"]
