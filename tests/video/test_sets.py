import pickle
from pathlib import Path

import av
import numpy as np
import pytest
from samples import error, load, photo, save, video

from underpaint import Stylizer, UnderpaintError
from underpaint.media import files
from underpaint.media.clips import ALL

REFERENCE = (photo(192, 128)[:, ::-1] * (0.6, 0.7, 1)).astype(np.uint8)  # like some, unlike others
PATCH = 170, 130, 110


@pytest.fixture(scope="module")
def grader():
    return Stylizer(REFERENCE, mode="photo")


def marked(pixels):
    pixels[:16, :16] = PATCH
    return pixels


@pytest.fixture
def shoot():
    Path("shoot").mkdir()
    pictures = photo(192, 128), photo(96, 128, "astronaut"), photo(160, 96, "rocket")
    return [save(marked(x), f"shoot/{n}.png") for n, x in enumerate(pictures)]


def through_ffmpeg(pixels, name):
    graph, frame = av.filter.Graph(), av.VideoFrame.from_ndarray(pixels)
    source = graph.add_buffer(width=frame.width, height=frame.height, format="rgb24", time_base=1)
    graph.link_nodes(source, graph.add("lut3d", file=name), graph.add("buffersink")).configure()
    graph.push(frame)
    return graph.pull().to_ndarray(format="rgb24")


def results(folder):
    return [load(path) for path in sorted(Path(folder).iterdir())]


def spread_of_patch(pictures):
    return np.ptp([x[4, 4] for x in pictures], axis=0).max()


def test_several_photos_get_one_transform_unless_told_otherwise(cli, shoot):
    given = "stylize", "shoot", "-s", save(REFERENCE, "r.png"), "--mode", "photo"
    Path("shoot/bad.png").write_text("not a picture")
    status, lines = cli(*given, "-o", "set/")
    assert (status, len(lines), "bad.png" in lines[0]) == (1, 2, True)
    assert spread_of_patch(results("set")) == 0
    cli(*given, "--separately", "-o", "each/")
    assert spread_of_patch(results("each")) > 5
    assert "several inputs" in cli("stylize", shoot[0], *given[2:], "--separately")[1][0]


def test_a_set_shares_the_whole_palette_too():
    picture = photo(192, 128)
    crops = picture[:96, :128], picture[32:, 64:]
    whole = Stylizer(REFERENCE, mode="photo", palette=1)

    def disagreement(stylizer):
        one, other = map(stylizer.paint, crops)
        return error(one[48:80, 80:112], other[16:48, 16:48])

    assert disagreement(whole.replace(shoot=crops)) < 0.3 * disagreement(whole)
    with pytest.raises(UnderpaintError, match="needs the photo mode"):
        Stylizer(REFERENCE, shoot=crops)
    with pytest.raises(UnderpaintError, match="none of the shoot"):
        whole.replace(shoot="absent.png")


@pytest.mark.parametrize("options", [{}, {"strength": 0.6, "size": 48}, {"keep_colors": True}])
def test_ffmpeg_gives_the_default_result_from_the_lut(options):
    grader = Stylizer(REFERENCE, mode="photo", **options)
    lut = grader.lut(picture := photo(48, 32))
    lut.save("look.cube")
    every_colour = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    assert error(through_ffmpeg(every_colour, "look.cube"), lut(every_colour)) < 1
    assert error(through_ffmpeg(picture, "look.cube"), grader.paint(picture)) < 1
    assert lut.error < 0.5


@pytest.mark.parametrize("picture", [photo(), photo()[..., 0], np.full((8, 8), 90, np.uint8)])
def test_a_fitted_lut_is_smooth_and_sane_for_colours_that_the_input_lacks(picture):
    whole = Stylizer(photo(name="astronaut"), mode="photo", palette=1)
    table = (lut := whole.lut(picture)).table
    assert lut.error == pytest.approx(error(lut(picture), whole.paint(picture)), abs=0.3)
    assert all(np.abs(np.diff(table, 2, axis)).max() < 0.12 for axis in range(3))
    assert np.diff(table[range(33), range(33), range(33)].mean(1)).min() > -0.005
    primaries = table[0, 0, -1], table[0, -1, 0], table[-1, 0, 0]
    assert [colour.argmax() for colour in primaries] == [0, 1, 2]


def test_the_lut_of_a_folder_of_mixed_sizes_is_its_set_s(cli, shoot):
    save(REFERENCE, "r.png")
    status, (line,) = cli("lut", "shoot", "-s", "r.png")
    assert (status, cli.out, "differs from the full result" in line) == (0, "shoot-r.cube\n", True)
    together = pickle.loads(pickle.dumps(Stylizer("r.png", mode="photo", shoot="shoot")))
    for path in shoot:
        assert error(through_ffmpeg(load(path), "shoot-r.cube"), together.paint(path)) < 1
    assert "exists already" in cli("lut", "shoot", "-s", "r.png")[1][0]
    assert "ends in .cube" in cli("lut", "shoot", "-s", "r.png", "-o", "a.png")[1][0]
    assert not Path("a.png").exists()
    with pytest.raises(UnderpaintError, match="needs the photo mode"):
        Stylizer(REFERENCE).lut(shoot[0])


def test_a_clip_has_one_table_across_its_cuts_which_is_its_lut(grader):
    frames = [marked(photo())] * 5 + [marked(photo(name="astronaut"))] * 5
    clip = video("clip.mkv", frames, layout="yuv444p", options={"qp": "0"})
    painted = results(grader.write(clip, "out/"))
    assert spread_of_patch(painted) == 0
    lut = grader.lut(clip)
    assert max(error(lut(a), b) for a, b in zip(frames, painted, strict=True)) < 1.5


@pytest.mark.parametrize("shade", [0, 255])
def test_neither_a_fade_nor_bars_change_a_clip_s_grade(grader, shade):
    picture = photo(128, 96)
    shares = np.minimum(np.arange(16) / 6, 1)
    frames = [(shade + x * (picture - float(shade))).astype(np.uint8) for x in shares]
    boxed = [np.pad(frame, ((16, 16), (0, 0), (0, 0))) for frame in frames]
    clip = video("clip.mkv", boxed, range(0, 640, 40), layout="yuv444p", options={"qp": "0"})
    first, *_, last = results(grader.write(clip, "out/"))
    assert abs(first[16:-16].mean() - shade) < 4
    assert error(last[16:-16], grader.paint(picture)) < 3
    assert last[:16].max() == 0


def test_a_long_video_is_skimmed_from_end_to_end_by_its_keyframes(monkeypatch):
    monkeypatch.setattr(files, "LONG", 20)
    frames = [np.full((16, 16, 3), 4 * n, np.uint8) for n in range(60)]
    clip = video("clip.mp4", frames, range(0, 2400, 40), options={"g": "10", "sc_threshold": "0"})
    levels = [x.mean() for x in files.skim(clip, 25, ALL, lambda pixels: pixels, 60, None)]
    assert len(levels) < 30
    assert (levels[0], levels[-1]) == pytest.approx((0, 200), abs=4)
