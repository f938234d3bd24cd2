from pathlib import Path

import cv2
import numpy as np
import pytest
from samples import files_here, load, photo, save, video

from underpaint import Stylizer, UnderpaintError, compare, comparing, style_names
from underpaint.media.cube import cube_text, lattice
from underpaint.render import faces


def places_of(pixels, sheet):
    """How often the sheet shows exactly these pixels."""
    distances = cv2.matchTemplate(np.asarray(sheet), pixels, cv2.TM_SQDIFF)
    return np.count_nonzero(distances < pixels.size / 2)


def test_it_shows_every_shipped_style_by_default():
    heard = []
    sheet = compare(photo(), strength=0, progress=lambda *x: heard.append(x))
    assert places_of(photo(), sheet) == len(style_names()) + 1
    assert heard[-1] == (len(style_names()),) * 2


def test_it_shows_each_photo_in_each_style_of_a_folder(cli):
    Path("looks").mkdir()
    looks = [save(photo(name=x), f"looks/{x}.png") for x in ("rocket", "astronaut")]
    Path("looks/bad.jpg").touch()
    photos = [save(photo(), "a.png"), save(photo(48, 80), "b.png")]
    status, (note,) = cli("compare", *photos, "-s", "looks", "--method", "fast", "-o", "s.png")
    assert (status, "bad.jpg" in note, cli.out) == (0, True, "s.png\n")
    for look in looks:
        for painting in map(Stylizer(look, method="fast").paint, photos):
            assert places_of(painting, load("s.png")) == 1


def test_a_folder_s_lut_is_left_out_if_the_options_do_not_suit_it(cli):
    Path("looks").mkdir()
    Path("looks/plain.cube").write_text(cube_text(lattice(2)))
    words = save(photo(), "a.png"), "-s", "looks", "--mode", "photo", "--palette", 0
    save(photo(name="rocket"), "looks/rocket.png")
    status, (note,) = cli("compare", *words, "-o", "s.png")
    assert (status, "plain.cube: a LUT is for" in note) == (0, True)


def test_cells_are_labelled():
    styles = (save(photo(), name) for name in ("one.png", "a very long name " * 9 + ".png"))
    one, other = (np.asarray(compare(photo(), style, strength=0)) for style in styles)
    assert one.shape == other.shape
    assert 0 < np.any(one != other, axis=2).mean() < 0.1


def test_it_takes_a_frame_of_a_clip(cli):
    video("clip.mp4", [np.full((64, 96, 3), 20 * i, np.uint8) for i in range(10)])
    assert cli("compare", "clip.mp4", "--at", 0.2, "-s", "sea", "--strength", 0) == (0, [])
    assert abs(int(load("clip-styles.jpg")[40, 60, 1]) - 100) < 5


def test_a_time_applies_to_the_clips_among_stills():
    sheet = compare([video("clip.mp4"), photo(name="rocket")], "sea", at=0.2, strength=0)
    assert places_of(photo(name="rocket"), sheet) == 2


@pytest.mark.parametrize(
    "words",
    [
        ["-s", "nothing"],
        ["--size", 0],
        ["--at", 3],
        ["-o", "a.png", "--overwrite"],
        ["-o", "a.mp4"],
    ],
)
def test_a_bad_request_gets_one_line(cli, words):
    status, lines = cli("compare", save(photo(), "a.png"), *words)
    assert (status, len(lines), files_here()) == (1, 1, ["a.png"])


def test_a_sheet_that_is_too_large_is_refused_before_any_painting():
    with pytest.raises(UnderpaintError, match="the sheet: over the limit"):
        compare(photo(2000, 2000), ["sea"] * 70, size=2000, progress=pytest.fail)


def test_a_photos_faces_are_looked_for_once(monkeypatch):
    graph, canvases = faces._graph(faces.NETWORK), []

    def counted(canvas):
        canvases.append(canvas.tobytes())
        return graph(canvas)

    monkeypatch.setattr(faces, "_graph", lambda _: counted)
    monkeypatch.setattr(comparing, "THREADS", 1)
    compare(photo(), ["sea", "ink"])
    assert 0 < len(canvases) == len(set(canvases))
