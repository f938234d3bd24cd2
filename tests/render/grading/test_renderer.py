import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import PAINTING, error, load, photo, psnr, save

from underpaint import Style, Stylizer, UnderpaintError, inspect, restore
from underpaint.models.folder import SHIPPED
from underpaint.render.grading import maps

REFERENCE = photo(256, 256, "astronaut")


@pytest.fixture(scope="module")
def reference():
    return Style.of(REFERENCE)


@pytest.fixture(scope="module")
def grader(reference):
    return Stylizer(reference, mode="photo")


@pytest.fixture(scope="module")
def whole(reference):
    return Stylizer(reference, mode="photo", palette=1)


def edges(pixels):
    return np.diff(pixels.astype(float).mean(2), axis=1).ravel()


def test_the_whole_palette_takes_the_reference_s_colours_and_keeps_the_edges(whole):
    result = whole.paint(picture := photo(384, 256))
    assert error(result.mean((0, 1)), REFERENCE.mean((0, 1))) < 10
    assert np.corrcoef(edges(result), edges(picture))[0, 1] > 0.9


@pytest.mark.parametrize("palette", ["auto", 1])
def test_detail_finer_than_the_view_is_kept(reference, palette):
    grader = Stylizer(reference, mode="photo", palette=palette)
    picture = photo(2400, 1600) // 2 + 60
    grain = np.random.default_rng(0).integers(7, size=(1600, 2400, 1), dtype=np.uint8)
    added = grader.paint(picture + grain).astype(float) - grader.paint(picture + 3)
    assert np.corrcoef(added.mean(2).ravel(), grain.ravel())[0, 1] > 0.8


def test_its_own_reference_changes_a_photo_little(grader, whole):
    assert error(grader.paint(REFERENCE), REFERENCE) < 1
    assert psnr(whole.paint(REFERENCE), REFERENCE) > 27


def test_a_grey_reference_gives_a_grey_result():
    result = Stylizer(REFERENCE[..., 1], mode="photo").paint(photo())
    assert np.ptp(result, axis=2).max() <= 4


def test_a_whole_green_palette_leaves_skin_and_sky_believable():
    picture = photo(192, 128, "astronaut")
    picture[:32, :32], picture[:32, -32:] = (225, 180, 160), (90, 140, 220)
    result = Stylizer(photo()[..., [1, 0, 2]], mode="photo", palette=1).paint(picture).astype(int)
    skin, sky, everything = result[8, 8], result[8, -8], result.mean((0, 1))
    assert everything.argmax() == 1
    assert skin[1] <= skin[0]
    assert sky[1] <= max(sky[0], sky[2]) + 2


def test_an_even_area_gets_no_halo_or_blotch(whole):
    picture = photo(384, 256)
    picture[:, :192] = 110, 150, 210
    assert np.ptp(whole.paint(picture)[:, :150], axis=(0, 1)).max() <= 1


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (1, 300), (9001, 3)])
def test_any_size(grader, whole, size):
    assert grader(photo(*size)).size == whole(photo(*size)).size == size


def test_a_plain_or_unseen_picture_is_graded_too(grader):
    assert np.ptp(grader.paint(np.full((64, 64, 3), 90, np.uint8)), axis=(0, 1)).max() == 0
    assert grader.paint(np.zeros((64, 64, 3), np.uint8)).max() < 22
    assert not grader.paint(np.zeros((64, 64, 4), np.uint8))[..., 3].any()


def test_the_palette_goes_evenly_from_the_grade_to_the_whole(reference, whole):
    none, half = (Stylizer(reference, mode="photo", palette=x).paint(photo()) for x in (0, 0.5))
    assert error(none, whole.paint(photo())) > 10
    assert error(half, none / 2 + whole.paint(photo()) / 2) < 0.6


def test_a_model_of_the_user_s_own_gives_its_whole_palette_by_default(reference, whole):
    own = Stylizer(reference, model=shutil.copytree(SHIPPED / "photo", "own"))
    assert np.array_equal(own.paint(photo()), whole.paint(photo()))


def test_a_palette_is_refused_where_it_means_nothing(cli):
    for wrong in (-0.1, 2, float("nan"), "all", None):
        with pytest.raises(UnderpaintError, match="auto or from 0 to 1"):
            Stylizer(PAINTING, mode="photo", palette=wrong)
    status, (line,) = cli("stylize", save(photo(), "a.png"), "-s", "sea", "--palette", 1)
    assert (status, "palette is for the photo mode" in line) == (1, True)


def test_the_whole_palette_leaves_detail_where_its_maps_would_erase_it():
    picture = photo(128, 96, "astronaut")
    for offset in (-0.5, 0.4, 1.5):  # all black, all grey and all white
        flat = np.zeros((24, 32, 3, 4), np.float32) + np.float32([0, 0, 0, offset])
        kept = edges(maps.apply(maps.keep_detail(flat, picture), picture))
        assert kept @ edges(picture) > 0.25 * edges(picture) @ edges(picture)
    plain = np.broadcast_to(np.eye(3, 4, dtype="f"), (24, 32, 3, 4))
    assert np.array_equal(maps.keep_detail(plain, picture), plain)


def test_a_style_saved_without_its_picture_still_gives_a_grade():
    old = Stylizer(Path(__file__).parents[2] / "data" / "starry_night.v1.style", mode="photo")
    assert 1 < error(old.paint(photo()), photo()) < 30


def test_the_controls_work(reference, style, grader):
    def graded(styles=reference, **options):
        return Stylizer(styles, mode="photo", **options).paint(picture).astype(float)

    picture, left = photo(384, 256), np.indices((256, 384))[1] < 192
    whole = graded()
    assert error(graded(strength=0.5), (whole + picture) / 2) < 0.6
    assert error(np.diff(graded(keep_colors=True)), np.diff(picture.astype(float))) < 4
    assert 0.1 < error(graded(palette=1, stroke=3), graded(palette=1)) < 15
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
    given = save(photo(), "a.png"), "--style", "reference.png", "--mode", "photo", "--palette", 1
    assert cli("stylize", *given, *pairs, "-o", "out.png") == (0, [])
    halves = [half.mean((0, 1)) for half in np.split(load("out.png"), 2, axis=1)]
    assert [half.argmax() for half in halves] == [2, 0]
    with pytest.raises(UnderpaintError, match="needs its picture"):
        Stylizer(Path(__file__).parents[2] / "data" / "starry_night.v1.style", style_mask=left)
    with pytest.raises(UnderpaintError, match="leaves nothing"):
        Stylizer(photo(), style_mask=left & ~left)


def test_the_look_holds_when_something_enters_the_shot(whole):
    frames = [photo(192, 128) for _ in range(4)]
    frames[3][:48, :48] = 255
    results = [x[64:, 96:] for x in whole.stream(frames)]
    assert np.array_equal(results[1], results[2])
    assert error(results[3], results[2]) < 0.5 * error(whole.paint(frames[3])[64:, 96:], results[2])


def test_a_stream_does_not_pump_when_the_scene_changes(grader):
    start, end = photo(192, 128), REFERENCE[:128, :192]
    frames = [
        (start + x * (end - start.astype(float))).astype(np.uint8) for x in np.linspace(0, 1, 20)
    ]
    for frame in frames:
        frame[:8, :8] = 150, 120, 100
    patches = np.array([x[0, 0] for x in grader.stream(frames)], int)
    assert np.abs(np.diff(patches, axis=0)).max() <= 1


@pytest.mark.parametrize("palette", ["auto", 0.5, 1])
def test_a_fade_out_stays_one(reference, palette):
    grader = Stylizer(reference, mode="photo", palette=palette)
    frames = [(photo() * share).astype(np.uint8) for share in np.linspace(1, 0, 25)]
    levels = [frame.mean() for frame in grader.stream(frames)]
    assert np.diff(levels[5:]).max() <= 0
    assert levels[-1] < 1


def test_in_clips_noise_of_hue_is_raised_less_and_the_look_is_the_same():
    rng, grader = np.random.default_rng(0), Stylizer(photo(), mode="photo", palette=1)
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
