import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from samples import PAINTING, error, load, photo, save, video

from underpaint import Stylizer, UnderpaintError, preview


def test_the_readme_example():
    Stylizer(str(PAINTING))(str(save(photo(384, 256), "photo.png"))).save("out.png")
    result, colours = load("out.png"), load(PAINTING).mean((0, 1))
    assert error(result.mean((0, 1)), colours) < 12
    lightness = [x.mean(2).ravel() for x in (result, photo(384, 256))]
    assert np.corrcoef(*lightness)[0, 1] > 0.3


def test_paths_images_and_arrays_agree(stylizer):
    pixels = photo()
    sources = [save(pixels, "a.png"), Image.fromarray(pixels), np.asfortranarray(pixels)]
    assert all(error(stylizer(source), stylizer.paint(pixels)) < 1 for source in sources)
    assert np.array_equal(pixels, photo())


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (17, 8), (1, 300), (2001, 3)])
@pytest.mark.parametrize("options", [{}, {"stroke": 2.5, "keep_colors": True, "strength": 0.9}])
def test_the_result_has_the_size_of_the_input(style, method, size, options):
    assert Stylizer(style, method=method, **options)(photo(*size)).size == size


@pytest.mark.parametrize("size", [(2, 2), (4000, 2)])
def test_a_picture_of_any_shape_can_be_a_style(method, size):
    picture = photo(*size)
    painting = Stylizer(picture, method=method).paint(photo())
    assert error(painting.mean((0, 1)), picture.mean((0, 1))) < 15


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_flat_picture_stays_calm(stylizer, level):
    assert stylizer.paint(np.full((64, 64, 3), level, np.uint8)).std((0, 1)).max() < 12


@pytest.mark.parametrize("grain", [0, 1.5, 4])
def test_light_stays_among_the_style_s_lights_and_dark_among_its_darks(either, grain):
    noise, theirs = np.random.default_rng(0).normal(0, grain, (128, 192, 3)), load(PAINTING).mean(2)
    light, dark = (either.paint((noise + x).clip(0, 255).astype("u1")).mean(2) for x in (240, 15))
    assert light.mean() > np.percentile(theirs, 60)
    assert dark.mean() < np.percentile(theirs, 40)
    for painting in (light, dark):  # strokes, but no blotches
        assert painting.reshape(8, 16, 12, 16).mean((1, 3)).std() < theirs.std() / 3


@pytest.mark.parametrize("radius", [4, 20])
def test_a_red_dot_on_white_is_plainly_there(either, radius):
    distance = np.hypot(*(np.indices((256, 384)).T - (128, 192)).T)
    painting = either.paint(np.where(distance[..., None] < radius, (255, 0, 0), 255).astype("u1"))
    dot, around = painting[distance < radius], painting[abs(distance - radius - 12) < 8]
    assert error(dot.mean(0), around.mean(0)) > max(50, 2 * around.mean(1).std())


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_white_backdrop_stays_light_and_its_subject_is_not_blackened(either, as_frame):
    picture, subject = np.full((384, 384, 3), 255, np.uint8), np.s_[144:240, 128:256]
    picture[subject] = photo(128, 96)
    result = next(either.stream([picture])) if as_frame else either.paint(picture)
    middle = load(PAINTING).mean()
    assert result[:64].mean() > middle + 20
    assert result[subject].mean() > middle / 2


def test_alpha_is_kept_and_what_it_hides_is_not(either):
    alpha = np.tile(np.arange(-96, 288, 4).clip(0, 255).astype(np.uint8), (64, 1))
    secret = photo()
    secret[alpha == 0] = 255, 0, 255
    results = [either.paint(np.dstack([rgb, alpha])) for rgb in (photo(), secret)]
    assert error(*results) < 0.5
    assert np.array_equal(results[0][..., 3], alpha)
    assert not results[1][alpha == 0].any()


def test_a_passphrase_alone_does_not_pass_for_hiding(style):
    stylizer = Stylizer(style, passphrase="open sesame")
    assert "sesame" not in repr(stylizer)
    for call in (stylizer, stylizer.paint, stylizer.stream):
        with pytest.raises(UnderpaintError, match="need reversible"):
            call(photo())


def test_threads_can_share_a_stylizer(either, method):
    pictures, rounds = [photo(64, 64), photo(64, 64, "astronaut")], 6 if method == "fast" else 2
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(either.paint, pictures * rounds))
    expected = [either.paint(picture) for picture in pictures] * rounds
    assert max(map(error, results, expected, strict=True)) < 1


def test_a_live_stream_drops_the_frames_that_came_meanwhile(unchanged):
    taken, all_sent = threading.Event(), threading.Event()

    def camera():
        for level in range(10):
            yield np.full((8, 8, 3), level, np.uint8)
            taken.wait()
        all_sent.set()
        raise OSError("unplugged")

    paintings = unchanged.live(camera())
    assert next(paintings).max() == 0
    taken.set()
    all_sent.wait()
    assert next(paintings).max() == 9
    with pytest.raises(OSError, match="unplugged"):
        next(paintings)


def test_a_preview_is_small_and_tells_what_it_is_of():
    large, clip = preview(save(photo(2400, 1600), "a.jpg")), preview(video("b.mp4"))
    assert (large.size, large.moves, large.pixels.shape) == ((2400, 1600), False, (577, 866, 3))
    assert (clip.size, clip.moves) == ((96, 64), True)
    assert error(clip.pixels, photo()) < 8
