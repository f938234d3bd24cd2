import errno
import os
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from samples import files_here, load, photo, save

from underpaint import UnderpaintError
from underpaint.media.atomic import Guard, atomic
from underpaint.media.clips import Frame
from underpaint.media.folders import listing, write_frames
from underpaint.media.outputs import Inputs, Job, label_for, plan, plan_file, plan_one
from underpaint.media.saving import Picture


def frames(count, level=0, afterwards=lambda: None):
    for number in range(count):
        yield Frame(np.full((4, 4, 3), level, np.uint8), Fraction(number), Fraction(1))
    afterwards()


def paint_into(folder, clip, overwrite=False, inputs=()):
    job = Job(Path(), Path(folder), as_frames=True)
    with job.guard(Inputs(inputs), overwrite):
        write_frames(clip, job.target)


def levels(folder="f"):
    return {path.name: load(path).max() for path in Path(folder).iterdir()}


@pytest.fixture(params=["hard links", "no hard links"])
def _any_disk(request, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    if request.param == "no hard links":
        monkeypatch.setattr(os, "link", refuse)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(
    "target",
    [
        "new/../a.jpg",
        "new/er/../../a.jpg",
        "soft.jpg",
        "hard.jpg",
        "new/../soft.jpg",
        "here/a.jpg",
        "new/../here/new/../a.jpg",
        "shortcut/../../a.jpg",
    ],
)
def test_no_name_reaches_an_input(target, overwrite):
    source = save(photo(), "a.jpg")
    Path("soft.jpg").symlink_to(source)
    Path("hard.jpg").hardlink_to(source)
    Path("here").symlink_to(".")
    Path("deep/down").mkdir(parents=True)
    Path("shortcut").symlink_to("deep/down")
    with pytest.raises(UnderpaintError, match="is an input"):
        plan_one(source, target, "sea").check(Inputs([source]), overwrite)
    assert not Path("new").exists()


def test_a_detour_does_not_hide_an_existing_output():
    save(photo(), "b.png")
    with pytest.raises(UnderpaintError, match="exists already"):
        Inputs([]).protect(Path("new/../b.png"), overwrite=False)
    paint_into("f", frames(2))
    with pytest.raises(UnderpaintError, match="exists already"):
        paint_into("new/../f", frames(2))
    paint_into("new/../f", frames(1, 9), overwrite=True)
    assert levels() == {"000001.png": 9}


@pytest.mark.usefixtures("_any_disk")
@pytest.mark.parametrize("guard", [Inputs([]).guard, lambda *rules: Guard(*rules).enforced()])
def test_a_file_that_appears_meanwhile_is_kept(guard):
    """The bare `Guard` has no check, as when the file appears just after the last one."""
    target = Path("b.png")
    with guard(target, False):
        target.write_text("theirs")
        with pytest.raises(UnderpaintError, match=r"b\.png: exists already"):
            Picture(photo()).save("b.png")
    assert (files_here(), target.read_text()) == (["b.png"], "theirs")
    target.unlink()
    with guard(target, False):
        Picture(photo()).save(target)
    assert files_here() == ["b.png"]
    assert np.array_equal(load(target), photo())


def test_save_replaces_unless_guarded():
    with Inputs([]).guard(Path("b.png"), overwrite=False):
        for level in (1, 2):
            Picture(np.full((4, 4, 3), level, np.uint8)).save("other.png")
    for level in (3, 4):
        Picture(np.full((4, 4, 3), level, np.uint8)).save("b.png")
    assert levels(".") == {"other.png": 2, "b.png": 4}


@pytest.mark.usefixtures("_any_disk")
@pytest.mark.parametrize("exists", [False, True])
def test_of_two_runs_into_one_folder_the_slower_fails(exists):
    if exists:
        Path("f").mkdir()
    with pytest.raises(UnderpaintError, match="exists already"):
        paint_into("f", frames(3, 1, lambda: paint_into("f", frames(2, 7))))
    assert levels() == {"000001.png": 7, "000002.png": 7}
    assert os.listdir() == ["f"]  # noqa: PTH208


def test_a_late_clash_takes_back_the_frames_before_it():
    Path("f").mkdir()
    with pytest.raises(UnderpaintError, match=r"000003\.png: exists already"):
        paint_into("f", frames(3, 1, lambda: save(np.full((4, 4), 9, "u1"), "f/000003.png")))
    assert levels() == {"000003.png": 9}


def test_only_our_own_stale_frames_are_removed(caplog):
    paint_into("f", frames(5, 1))
    shutil.copy("f/000001.png", "f/20240131.png")
    save(np.full((4, 4), 9, np.uint8), "f/000003.png")  # retouched by the user
    save(np.full((4, 4), 8, np.uint8), "f/000009.png")
    paint_into("f", frames(2, 2), overwrite=True)
    kept = {"20240131.png": 1, "000003.png": 9, "000009.png": 8}
    assert levels() == {"000001.png": 2, "000002.png": 2} | kept
    assert "000003.png: was kept" in caplog.text


def test_a_users_numbered_picture_needs_no_overwrite():
    Path("f").mkdir()
    save(np.full((4, 4), 9, np.uint8), "f/20240131.png")
    paint_into("f", frames(1, 2))
    assert levels() == {"000001.png": 2, "20240131.png": 9}


def test_no_frame_replaces_an_input():
    Path("f").mkdir()
    style = save(np.full((4, 4), 9, np.uint8), "f/000002.png")
    with pytest.raises(UnderpaintError, match="is an input"):
        paint_into("f", frames(3), overwrite=True, inputs=[style])
    assert levels() == {"000002.png": 9}


def test_a_killed_runs_draft_is_cleared_and_a_live_ones_is_not():
    script = (
        "from pathlib import Path; from underpaint.media.atomic import atomic\n"
        "with atomic(Path('slow.txt')) as draft:\n"
        "    draft.write_text('half'); print(draft, flush=True); input()"
    )
    Path(".underpaint-0123456789ab").mkdir()  # the user's
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as run:
        draft = Path(run.stdout.readline().strip())
        Picture(photo()).save("a.png")
        assert draft.read_text() == "half"
        run.kill()
    with atomic(Path("b.txt")) as ours:
        ours.write_text("whole")
        Picture(photo()).save("a.png")
    assert files_here() == [".underpaint-0123456789ab", "a.png", "b.txt"]


def test_results_get_the_usual_permissions(monkeypatch):
    """On Windows, os.mkdir turns mode 0o700 into an access list that the files inside inherit."""
    modes, mkdir = set(), os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: modes.add(mode) or mkdir(path, mode))
    Picture(photo()).save("a.png")
    paint_into("f", frames(1))
    assert modes == {0o777}
    assert Path("a.png").stat().st_mode == save(photo(), "plain.png").stat().st_mode


@pytest.mark.parametrize("stem", ["a" * 249, "é" * 124, "🎨" * 62])
@pytest.mark.parametrize("styles", [["sea"], ["🌊" * 50, "b" * 200, "c" * 200]])
def test_long_names_are_shortened_and_stay_apart(stem, styles):
    sources, label = [Path(f"{stem}{n}.png") for n in (1, 2)], label_for(styles)
    targets = [plan_one(source, None, label).target for source in sources]
    assert targets == [job.target for job in plan(sources, None, label)[0]]
    targets += [
        plan_file(sources[0], None, label, ".cube"),
        plan_file(sources[0], "", "", ".style"),
    ]
    for target in targets:
        assert len(target.name.encode()) <= 255
        assert target.name.startswith(stem[:30])
        with atomic(target) as draft:
            draft.touch()
    assert len(files_here()) == 4
    assert label[:3] in targets[0].name


def test_natural_order():
    names = ["1.png", "2.png", "10.png", "a9.png", "A10.png", "b².png"]
    for name in [*names, ".hidden"]:
        Path(name).touch()
    assert [path.name for path in listing(Path())] == names
