from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from samples import error, frames_of, load, photo, rgb, save

from underpaint import UnderpaintError
from underpaint.media.animations import write_animation
from underpaint.media.clips import Frame

DELAYS = [40, 200, 60, 500]
PICTURES = [np.roll(photo(48, 32), 6 * i, axis=1) for i in range(4)]


def animate(name, pictures=PICTURES, **options):
    first, *rest = map(Image.fromarray, pictures)
    first.save(
        name, save_all=True, append_images=rest, **{"duration": DELAYS, "lossless": True} | options
    )


def played(name):
    with Image.open(name) as image:
        loop = image.info.get("loop")
        frames = [(f.convert("RGBA"), f.info["duration"]) for f in ImageSequence.Iterator(image)]
    return [np.array(picture) for picture, _ in frames], [delay for _, delay in frames], loop


@pytest.mark.parametrize("source", [".gif", ".png", ".webp"])
@pytest.mark.parametrize("target", [".gif", ".png", ".webp"])
def test_frames_and_delays(unchanged, source, target):
    animate(f"a{source}", loop=0)
    pictures, delays, loop = played(unchanged.write(f"a{source}", f"b{target}"))
    assert (delays, loop) == (DELAYS, 0)
    assert max(error(a[..., :3], b) for a, b in zip(pictures, PICTURES, strict=True)) < 5


@pytest.mark.parametrize(
    ("source", "loop", "target", "expected"),
    [
        (".gif", {"loop": 3}, ".gif", 3),
        (".gif", {}, ".gif", None),
        (".gif", {}, ".webp", 1),
        (".gif", {"loop": 3}, ".png", 4),  # a GIF counts repeats, the others plays
        (".webp", {"loop": 2}, ".webp", 2),
    ],
)
def test_loop_count(unchanged, source, loop, target, expected):
    animate(f"a{source}", **loop)
    assert played(unchanged.write(f"a{source}", f"b{target}"))[2] == expected


@pytest.mark.parametrize("target", [".gif", ".png", ".webp"])
def test_a_moving_cut_out_leaves_no_trail(stylizer, target):
    pictures = [np.zeros((32, 48, 4), np.uint8) for _ in range(4)]
    pictures[0][:] = 90, 20, 20, 255
    for i, picture in enumerate(pictures[1:]):
        picture[8:24, 12 * i : 12 * i + 12] = 200, 100, 50, 255
        picture[12:16] = 0
    animate("a.png", pictures)
    for shown, given in zip(
        played(stylizer.write("a.png", f"b{target}"))[0], pictures, strict=True
    ):
        assert np.array_equal(shown[..., 3], given[..., 3])


def test_apng_cover_is_not_a_frame(unchanged):
    animate("a.png", [photo(48, 32) // 4, *PICTURES], default_image=True)
    assert played(unchanged.write("a.png", "b.webp"))[1] == DELAYS


def test_stereo_pair_is_a_still(unchanged):
    animate("a.mpo", PICTURES[:2])
    assert load(unchanged.write("a.mpo", "b.jpg")).shape == (32, 48, 3)


def test_animation_to_video_keeps_its_timing(unchanged):
    animate("a.gif")
    frames = frames_of(unchanged.write("a.gif", "b.mp4"))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.04, 0.24, 0.3])


def test_animation_to_an_unknown_format_is_refused(unchanged):
    animate("a.gif")
    with pytest.raises(UnderpaintError, match="moves"):
        unchanged.write("a.gif", "b.avi")


def test_folder_of_frames_in_natural_order(unchanged):
    Path("shots").mkdir()
    Path("shots/Thumbs.db").write_text("x")
    Path("shots/._1.png").write_text("x")
    for i in range(1, 12):
        save(np.full((16, 16, 3), 20 * i, np.uint8), f"shots/{i}.png")
    frames = frames_of(unchanged.write("shots", "b.mkv", fps=10))
    assert [rgb(frame).mean() for frame in frames] == pytest.approx(range(20, 240, 20), abs=3)
    assert frames[-1].time == pytest.approx(1)
    save(photo(), "shots/12.png")
    with pytest.raises(UnderpaintError, match=r"12\.png: not 16x16"):
        unchanged.write("shots", "c.mkv")


def test_a_gif_of_many_colours_stays_close_and_opaque(unchanged):
    frames = [photo(300, 200), photo(300, 200, "astronaut")]
    first, second = map(Image.fromarray, frames)
    first.save("a.apng", save_all=True, append_images=[second], duration=100)
    with Image.open(unchanged.write("a.apng", "b.gif")) as gif:
        for i, frame in enumerate(frames):
            gif.seek(i)
            assert error(gif.convert("RGBA"), Image.fromarray(frame).convert("RGBA")) < 4
            assert gif.convert("RGBA").getchannel("A").getextrema() == (255, 255)


def rewritten(seconds, name):
    """Frames of these durations, each as bright as four times its number, through a file."""
    times = accumulate(seconds[:-1], initial=Fraction(0))
    pictures = (np.full((16, 16, 3), 4 * i, np.uint8) for i in range(len(seconds)))
    write_animation(map(Frame, pictures, times, seconds, strict=True), 0, Path(name))
    pictures, delays, _ = played(name)
    return [round(picture[..., 1].mean() / 4) for picture in pictures], delays


@pytest.mark.parametrize("suffix", [".gif", ".apng", ".webp", ".avif"])
@pytest.mark.parametrize(("rate", "count"), [(50, 10), (60, 30), (60, 31), (120, 60), (1000, 45)])
def test_fast_clips_lose_frames_but_no_time(suffix, rate, count):
    shown, delays = rewritten([Fraction(1, rate)] * count, f"a{suffix}")
    assert 20 <= min(delays) <= max(delays) <= 51
    assert sum(delays) == pytest.approx(1000 * count / rate, abs=5)
    assert shown == sorted(set(shown))
    assert rate > 50 or len(shown) == count


def test_a_lasting_frame_is_not_dropped_for_a_brief_one():
    brief = Fraction(1, 200)
    assert rewritten([brief, Fraction(1), Fraction(1), brief], "a.webp") == ([1, 2], [1005, 1005])
    assert rewritten([brief], "a.gif") == ([0], [20])


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp", ".avif"])
def test_delays_are_read_as_browsers_play_them(unchanged, suffix):
    animate(f"a{suffix}", duration=[10, 20, 10, 30])
    assert played(unchanged.write(f"a{suffix}", "b.gif"))[1] == [100, 20, 100, 30]
