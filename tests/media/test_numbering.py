from pathlib import Path

import pytest
from PIL import Image
from samples import error, files_here, frames_of, load, photo, rgb, save, video

from underpaint import UnderpaintError


def clip(count):
    return video(f"{count}.mp4", times=range(0, 40 * count, 40))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg"])
def test_a_pattern_replaces_only_its_own_frames(unchanged, caplog, suffix):
    pattern, names = f"out/f_%04d{suffix}", [f"f_{n:04d}{suffix}" for n in range(1, 6)]
    assert unchanged.write(clip(5), pattern) == Path(pattern)
    assert sorted(path.name for path in Path("out").iterdir()) == names
    assert error(load(f"out/{names[4]}"), photo()) < 5
    unchanged.write(clip(2), f"out/g%d{suffix}")  # another pattern is no clash
    with Image.open(f"out/{names[2]}") as image:
        image.rotate(5).save(f"out/{names[2]}")
    Path("out", names[3]).rename(f"out/f_0009{suffix}")
    with pytest.raises(UnderpaintError, match="exists already"):
        unchanged.write("2.mp4", pattern)
    unchanged.write("2.mp4", pattern, overwrite=True)
    left = sorted(path.stem for path in Path("out").iterdir())
    assert left == ["f_0001", "f_0002", "f_0003", "f_0009", "g1", "g2"]
    assert f"{names[2]}: was kept" in caplog.text


def test_a_users_file_midway_stops_the_run_and_leaves_nothing(unchanged):
    Path("f3.png").write_text("mine")
    with pytest.raises(UnderpaintError, match=r"f3\.png: exists already"):
        unchanged.write(clip(4), "f%d.png")
    assert (files_here(), Path("f3.png").read_text()) == (["4.mp4", "f3.png"], "mine")


def test_a_pattern_as_input(cli):
    for number in (9, 10, 11):
        save(photo() * 0 + 20 * number, f"f_{number}.png")
    save(photo(), "f_012.png")
    words = "stylize", "f_%d.png", "-s", "sea", "--strength", 0
    assert cli(*words, "--fps", 10) == (0, [])
    frames = frames_of("f_%d-sea.mp4")
    assert [(x.time, round(rgb(x).mean() / 20)) for x in frames] == [(0, 9), (0.1, 10), (0.2, 11)]
    Path("f_10.png").unlink()
    assert cli(*words, "-o", "b.mp4") == (1, ["underpaint: f_%d.png: frame 10 is missing"])


def test_input_frames_are_never_overwritten(unchanged):
    unchanged.write(clip(2), "f%d.png")
    with pytest.raises(UnderpaintError, match="is an input"):
        unchanged.write("f%d.png", "f%d.png", overwrite=True)


def test_a_stills_name_is_no_pattern(unchanged):
    unchanged.write(save(photo(), "50%discount.png"), "60%discount.png")
    assert files_here() == ["50%discount.png", "60%discount.png"]
