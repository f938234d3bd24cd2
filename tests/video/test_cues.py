from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from samples import PAINTING, error, load, photo, save, video

from underpaint import Stylizer, UnderpaintError

TIMES = range(0, 160, 40)


def stripe(number):
    """White in the quarter of this number."""
    return np.tile(np.where(np.arange(96) // 24 == number, 255, 0).astype(np.uint8), (64, 1))


def grey(levels):
    return np.dstack([levels] * 3)


def frames(stylizer, **options):
    """The painted frames of a still scene."""
    for number in range(4):
        save(photo(), f"in{number}.png")
    folder = stylizer.write("in%d.png", "out/", overwrite=True, **options)
    return [load(path) for path in sorted(folder.iterdir())]


def painted_quarters(pixels):
    changes = abs(pixels.astype(int) - photo()).mean((0, 2)).reshape(4, 24)[:, 4:-4].mean(1)
    assert ((changes < 0.5) | (changes > 8)).all()
    return np.flatnonzero(changes > 8).tolist()


def matte(kind):
    if kind == "video":
        return video("m.mp4", [grey(stripe(n)) for n in range(4)], TIMES, options={"crf": "23"})
    if kind == "faster video":
        return video("m.mkv", [grey(stripe(n // 2)) for n in range(8)], range(0, 160, 20))
    if kind == "labels":
        for number in range(4):
            save(stripe(number) // 255, f"m{number}.png")
        return "m%d.png"
    with av.open("m.webm", "w") as out:  # a cut-out, as background removers write it
        stream = out.add_stream("libvpx-vp9", 25, width=96, height=64, pix_fmt="yuva420p")
        for number in range(4):
            frame = av.VideoFrame.from_ndarray(np.dstack([photo(), stripe(number)]), "rgba")
            frame.pts, frame.time_base = number, Fraction(1, 25)
            out.mux(stream.encode(frame))
        out.mux(stream.encode(None))
    return "m.webm"


@pytest.mark.parametrize("kind", ["video", "faster video", "labels", "cut-out"])
def test_a_moving_mask_keeps_step(style, kind, caplog):
    stylizer = Stylizer(style, method="fast", mask=matte(kind))
    assert list(map(painted_quarters, frames(stylizer))) == [[0], [1], [2], [3]]
    assert list(map(painted_quarters, frames(stylizer, start=0.08))) == [[2], [3]]
    assert not caplog.text


def test_brushwork_follows_a_mask_that_starts_empty_and_a_ramp():
    mask = video("m.mp4", [grey(stripe(n)) for n in (-1, 1, 2, 3)], TIMES)
    found = frames(Stylizer(PAINTING, mask=mask), ramp={0.08: 1, 0.12: 0})
    assert list(map(painted_quarters, found)) == [[], [1], [2], []]


def test_a_grade_follows_a_moving_mask_and_a_ramp():
    grader = Stylizer(PAINTING, mode="photo", palette=0.5, mask=matte("video"))
    found = frames(grader, ramp={0.08: 1, 0.12: 0})
    assert list(map(painted_quarters, found)) == [[0], [1], [2], []]


def test_a_short_mask_is_held_with_a_note(style, caplog):
    mask = video("m.mp4", [grey(stripe(n)) for n in range(2)], [0, 40])
    found = frames(Stylizer(style, method="fast", mask=mask, invert_mask=True))
    assert list(map(painted_quarters, found)) == [[1, 2, 3]] + [[0, 2, 3]] * 3
    assert caplog.text.count("last frame was held") == 1


def test_an_inverted_cut_out_protects_its_subject(cli):
    save(photo(), "a.png"), save(np.dstack([photo(), stripe(1)]), "cut.png")
    words = "a.png", "-s", PAINTING, "--method", "fast", "--mask", "cut.png", "--invert-mask"
    assert cli("stylize", *words, "-o", "b.png") == (0, [])
    assert painted_quarters(load("b.png")) == [0, 2, 3]


def test_masks_that_do_not_apply_are_refused(style):
    with pytest.raises(UnderpaintError, match="invert_mask needs a mask"):
        Stylizer(style, invert_mask=True)
    with pytest.raises(UnderpaintError, match="this mask moves"):
        Stylizer(style, mask=matte("video"))(photo())
    with pytest.raises(UnderpaintError, match="another shape"):
        frames(Stylizer(style, method="fast", mask=video("tall.mp4", [photo(32, 64)], [0])))
    Path("m.txt").write_text("words")
    with pytest.raises(UnderpaintError, match="not a picture or video"):
        Stylizer(style, mask="m.txt")


def test_a_ramp_scales_the_strength_on_the_inputs_clock(style):
    full = error(frames(Stylizer(style, method="fast"))[0], photo())
    half = Stylizer(style, method="fast", strength=0.5)
    for start, shares in ((0, [0, 0.25, 0.5, 0.5]), (0.04, [0.25, 0.5, 0.5])):
        found = frames(half, ramp="0=0, 0:00.08=1", start=start)
        assert [error(x, photo()) / full for x in found] == pytest.approx(shares, abs=0.02)


@pytest.mark.parametrize(
    "ramp", ["", "2", "0=1", "0=0,1=2", "0=0,0.0=1", "a=0,1=1", "0=0,1=nan", {0: 0, -1: 1}, [0, 1]]
)
def test_a_bad_ramp_is_named(unchanged, ramp):
    with pytest.raises(UnderpaintError, match="ramp must"):
        unchanged.write("a.mp4", "b.mp4", ramp=ramp)
