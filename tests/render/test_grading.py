from pathlib import Path

import av
import numpy as np
import pytest
from samples import PAINTING, error, load, photo, psnr, save, video

from underpaint import Style, Stylizer, UnderpaintError, inspect, restore
from underpaint.models.folder import SHIPPED

REFERENCE = photo(256, 256, "astronaut")


@pytest.fixture(scope="module")
def reference():
    return Style.of(REFERENCE)


@pytest.fixture(scope="module")
def grader(reference):
    return Stylizer(reference, mode="photo")


def edges(pixels):
    return np.diff(pixels.astype(float).mean(2), axis=1).ravel()


def test_it_takes_the_reference_s_colours_and_keeps_the_edges(grader):
    result = grader.paint(picture := photo(384, 256))
    assert error(result.mean((0, 1)), REFERENCE.mean((0, 1))) < 10
    assert np.corrcoef(edges(result), edges(picture))[0, 1] > 0.9


def test_detail_finer_than_the_view_is_kept(grader):
    picture = photo(2400, 1600) // 2 + 60
    grain = np.random.default_rng(0).integers(7, size=(1600, 2400, 1), dtype=np.uint8)
    added = grader.paint(picture + grain).astype(float) - grader.paint(picture + 3)
    assert np.corrcoef(added.mean(2).ravel(), grain.ravel())[0, 1] > 0.8


def test_its_own_reference_changes_a_photo_little(grader):
    assert psnr(grader.paint(REFERENCE), REFERENCE) > 27


def test_a_grey_reference_gives_a_grey_result():
    result = Stylizer(REFERENCE[..., 1], mode="photo").paint(photo())
    assert np.ptp(result, axis=2).max() <= 4


def test_a_green_reference_leaves_skin_and_sky_believable():
    picture = photo(192, 128, "astronaut")
    picture[:32, :32], picture[:32, -32:] = (225, 180, 160), (90, 140, 220)
    result = Stylizer(photo()[..., [1, 0, 2]], mode="photo").paint(picture).astype(int)
    skin, sky, everything = result[8, 8], result[8, -8], result.mean((0, 1))
    assert everything.argmax() == 1
    assert skin[1] <= skin[0]
    assert sky[1] <= max(sky[0], sky[2]) + 2


def test_an_even_area_gets_no_halo_or_blotch(grader):
    picture = photo(384, 256)
    picture[:, :192] = 110, 150, 210
    assert np.ptp(grader.paint(picture)[:, :150], axis=(0, 1)).max() <= 1


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (1, 300), (9001, 3)])
def test_any_size(grader, size):
    assert grader(photo(*size)).size == size


def test_the_controls_work(reference, style, grader):
    def graded(styles=reference, **options):
        return Stylizer(styles, mode="photo", **options).paint(picture).astype(float)

    picture, left = photo(384, 256), np.indices((256, 384))[1] < 192
    whole = graded()
    assert error(graded(strength=0.5), (whole + picture) / 2) < 0.6
    assert error(np.diff(graded(keep_colors=True)), np.diff(picture.astype(float))) < 4
    assert 0.1 < error(graded(stroke=3), whole) < 15
    assert graded(size=96).shape == (64, 96, 3)
    assert np.array_equal(graded(mask=left)[:, 200:], picture[:, 200:])
    means = [graded(x).mean((0, 1)) for x in (reference, style, [reference, style])]
    assert error(means[2], (means[0] + means[1]) / 2) < 6


def test_regions_are_paired_with_regions_of_the_reference(cli):
    left = np.indices((64, 96))[1] < 48
    tints = np.where(left[..., None], [1, 0.4, 0.3], [0.3, 0.4, 1])
    save((photo(name="astronaut") * tints).astype(np.uint8), "reference.png")
    masks = save(left, "left.png"), save(~left, "right.png")
    pairs = (
        "--mask",
        masks[0],
        "--style-mask",
        masks[1],
        "--mask",
        masks[1],
        "--style-mask",
        masks[0],
    )
    given = save(photo(), "a.png"), "--style", "reference.png", "--mode", "photo"
    assert cli("stylize", *given, *pairs, "-o", "out.png") == (0, [])
    halves = [half.mean((0, 1)) for half in np.split(load("out.png"), 2, axis=1)]
    assert [half.argmax() for half in halves] == [2, 0]
    with pytest.raises(UnderpaintError, match="needs its picture"):
        Stylizer("starry-night", style_mask=left)
    with pytest.raises(UnderpaintError, match="leaves nothing"):
        Stylizer(photo(), style_mask=left & ~left)


def test_the_look_holds_when_something_enters_the_shot(grader):
    frames = [photo(192, 128) for _ in range(4)]
    frames[3][:48, :48] = 255
    results = [x[64:, 96:] for x in grader.stream(frames)]
    assert np.array_equal(results[1], results[2])
    assert error(results[3], results[2]) < 0.5 * error(
        grader.paint(frames[3])[64:, 96:], results[2]
    )


def test_a_fade_out_stays_one(grader):
    frames = [(photo() * share).astype(np.uint8) for share in np.linspace(1, 0, 25)]
    levels = [frame.mean() for frame in grader.stream(frames)]
    assert np.diff(levels[5:]).max() <= 0
    assert levels[-1] < 0.3 * levels[0]


def test_in_clips_noise_of_hue_is_raised_less_and_the_look_is_the_same():
    rng, grader = np.random.default_rng(0), Stylizer(photo(), mode="photo")
    dull = (photo(192, 128, "astronaut") @ (np.eye(3) * 0.1 + 0.25)).astype(np.uint8)
    noisy = dull + rng.integers(3, size=dull.shape, dtype=np.uint8)
    still, frame = grader.paint(noisy), next(grader.stream([noisy]))
    roughness = [np.median(np.abs(edges(np.diff(x.astype(int))))) for x in (still, frame)]
    assert roughness[1] < roughness[0]
    assert error(still.mean((0, 1)), frame.mean((0, 1))) < 3


def test_it_can_be_reversible_and_passes_no_hidden_photo_on_unasked(reference, grader):
    carrier = Stylizer(reference, mode="photo", reversible=True)(photo(256, 192))
    assert psnr(restore(carrier), photo(256, 192)) > 30
    assert inspect(Stylizer(carrier, mode="photo", strength=0.01)(carrier)) is None
    deep = Stylizer(reference, mode="photo", strength=0).paint(np.array(carrier) * np.uint16(257))
    assert inspect((deep // 257).astype(np.uint8)) is None


def test_a_model_must_be_for_the_mode():
    with pytest.raises(UnderpaintError, match="for the art mode"):
        Stylizer(PAINTING, mode="photo", model=SHIPPED / "art")
    with pytest.raises(UnderpaintError, match="art or photo"):
        Stylizer(PAINTING, mode="artistic")


def through_ffmpeg(pixels, name):
    graph, frame = av.filter.Graph(), av.VideoFrame.from_ndarray(pixels)
    source = graph.add_buffer(width=frame.width, height=frame.height, format="rgb24", time_base=1)
    graph.link_nodes(source, graph.add("lut3d", file=name), graph.add("buffersink")).configure()
    graph.push(frame)
    return graph.pull().to_ndarray(format="rgb24")


def test_ffmpeg_applies_the_lut_as_we_do_and_it_is_near_the_result(grader):
    lut = grader.lut(picture := photo(384, 256))
    lut.save("look.cube")
    every_colour = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    for pixels in (picture, every_colour):
        assert error(through_ffmpeg(pixels, "look.cube"), lut(pixels)) < 1
    assert lut.error == pytest.approx(error(lut(picture), grader.paint(picture)), abs=0.2)
    assert lut.error < 0.3 * error(picture, grader.paint(picture))


@pytest.mark.parametrize("picture", [photo(), photo()[..., 0], np.full((8, 8), 90, np.uint8)])
def test_a_lut_is_smooth_and_sane_for_colours_that_the_input_lacks(grader, picture):
    table = grader.lut(picture).table
    assert all(np.abs(np.diff(table, 2, axis)).max() < 0.12 for axis in range(3))
    assert np.diff(table[range(33), range(33), range(33)].mean(1)).min() > -0.005
    assert (table[0, 0, -1].argmax(), table[0, -1, 0].argmax(), table[-1, 0, 0].argmax()) == (
        0,
        1,
        2,
    )


def test_the_lut_command_fits_all_of_a_clip(cli, grader):
    first, last = photo(), photo(name="astronaut")[..., ::-1].copy()
    video("clip.mp4", [first] * 30 + [last] * 30, range(0, 2400, 40))
    status, (line,) = cli("lut", "clip.mp4", "--style", save(REFERENCE, "r.png"))
    assert (status, cli.out, "differs from the full result" in line) == (0, "clip-r.cube\n", True)
    wanted = grader.paint(last)
    assert error(through_ffmpeg(last, "clip-r.cube"), wanted) < error(
        grader.lut(first)(last), wanted
    )
    assert "exists already" in cli("lut", "clip.mp4", "--style", "r.png")[1][0]
    assert "ends in .cube" in cli("lut", "clip.mp4", "--style", "r.png", "-o", "a.png")[1][0]
    assert not Path("a.png").exists()
    with pytest.raises(UnderpaintError, match="needs the photo mode"):
        Stylizer(REFERENCE).lut(first)
