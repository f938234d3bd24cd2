import numpy as np
import pytest
from PIL import Image
from samples import error, load, photo, save

from underpaint import Style, Stylizer
from underpaint.style.framing import unframed

ART = photo(440, 330, "starry_night")[15:-15, 20:-20]  # 400 x 300, without its own border


def bordered(picture, colour, rows, columns=None, noise=0):
    """With these rows above and below, and columns to the left and right."""
    pads = np.broadcast_to(rows, 2), np.broadcast_to(rows if columns is None else columns, 2)
    shape = *(picture.shape[i] + sum(pads[i]) for i in (0, 1)), 3
    whole = np.random.default_rng(0).normal(colour, noise, shape).clip(0, 255).astype(np.uint8)
    whole[pads[0][0] :, pads[1][0] :][: len(picture), : picture.shape[1]] = picture
    return whole


def on_a_wall(picture):
    """As a camera sees it in a gallery: a little askew, and lit from one side."""
    wall = Image.fromarray(bordered(picture, (215, 210, 200), 100, noise=2))
    turned = np.array(wall.rotate(0.7, Image.Resampling.BICUBIC))[10:-10, 10:-10]
    return (turned * np.linspace(0.9, 1, turned.shape[1])[:, None]).astype(np.uint8)


FRAMED = {
    "a white mat": lambda: bordered(ART, 255, 80),
    "a wide mat": lambda: bordered(ART, 250, 300),
    "a thin line": lambda: bordered(ART, 255, 6),
    "a mat with a deeper foot": lambda: bordered(ART, (240, 234, 215), (40, 110), 40, noise=2),
    "a mat in a frame": lambda: bordered(bordered(ART, 245, 50), (60, 35, 20), 25, noise=8),
    "a gilt frame": lambda: bordered(ART, (190, 150, 60), 45, noise=20),
    "black bars": lambda: bordered(ART, 0, 60, 0),
    "white sides": lambda: bordered(ART, 255, 0, 120),
    "a JPEG": lambda: load(save(bordered(ART, 255, 77), "a.jpg", quality=60)),
    "a wall": lambda: on_a_wall(bordered(ART, (50, 30, 20), 20, noise=4)),
}


@pytest.mark.parametrize("name", FRAMED)
def test_the_painting_is_found_within(name):
    picture = FRAMED[name]()
    found = picture[unframed(picture)]
    assert 0.9 * ART.size < found.size <= ART.size
    assert error(found.mean((0, 1)), ART.mean((0, 1))) < 8


def drawing():
    paper = np.full((300, 400, 3), 245, np.uint8)
    inside = np.hypot(*(np.indices((300, 400)).T - (150, 200)).T) < 110
    return np.where((inside & (ART[..., 0] < 60))[..., None], np.uint8(30), paper)


def landscape():
    picture = ART.copy()
    picture[:100], picture[-60:] = (150, 190, 240), (60, 110, 50)
    return picture


@pytest.mark.parametrize(
    "picture",
    [ART, drawing(), landscape(), *(photo(400, 300, x) for x in ("coffee", "rocket", "astronaut"))],
)
def test_paper_sky_and_field_are_no_frame(picture):
    assert picture[unframed(picture)].shape == picture.shape


def test_a_matted_style_paints_as_the_bare_one(method):
    bare, matted = (
        Stylizer(x, method=method).paint(photo()) for x in (ART, FRAMED["a mat in a frame"]())
    )
    tones = (np.percentile(x, (10, 50, 90), (0, 1)) for x in (bare, matted))
    assert error(*tones) < 8


def test_a_mask_overrules_the_search_for_a_frame():
    picture = FRAMED["a white mat"]()
    assert Style.of(picture, mask=np.ones(picture.shape[:2], bool)).picture.shape == picture.shape
