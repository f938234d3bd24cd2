"""What a reversible painting gives away to a reader that knows only docs/formats.md."""

import ast
import functools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from reversible import spec_reader
from reversible.spec_reader import Reader, picture
from samples import error, photo, psnr

from underpaint import DamagedError, Lut, Style, Stylizer, inspect, restore
from underpaint.media.cube import lattice
from underpaint.reversible.pictures import hide, pack, reveal
from underpaint.reversible.visibility import visible_only

DATA = Path(__file__).parent.parent / "data"


def card(width, height, text="PIN 4711"):
    image = Image.new("RGB", (width, height), (240, 240, 235))
    ImageDraw.Draw(image).text((8, height - 20), text, "black")
    return np.array(image)


def busy_on_top(width, height):
    """The depth map puts the body in the busy half."""
    painting = np.full((height, width, 3), 120, np.uint8)
    painting[: height // 2] = np.random.default_rng(0).integers(40, 216, (height // 2, width, 1))
    return painting


CASES = {
    "photo": lambda: (photo(256, 192), photo(256, 192, "rocket")),
    "smallest": lambda: (card(128, 128), card(128, 128)),
    "odd sides": lambda: (card(203, 141), busy_on_top(203, 141)),
    "thin": lambda: (card(24, 1000), busy_on_top(24, 1000)),
    "short payload": lambda: (card(520, 512), busy_on_top(520, 512)),
}


@functools.cache
def case(name):
    original, painting = CASES[name]()
    return original, hide(painting, pack(original, name))


def cuts(height, width):
    """Masks of what is kept when a tenth of the blocks go: at each side, inside, and scattered."""
    rows, columns = height // 8, width // 8
    y, x = np.mgrid[:rows, :columns]
    scattered = np.random.default_rng(0).random(y.shape)
    for rank in (y, -y, x, -x, np.hypot(y - rows / 2, x - columns / 2), scattered):
        kept = np.argsort(np.argsort(rank, axis=None, kind="stable")) >= rank.size / 10
        pixels = kept.reshape(rows, columns).repeat(8, 0).repeat(8, 1)
        yield np.pad(pixels, [(0, height % 8), (0, width % 8)], constant_values=True)


def test_the_reader_imports_nothing_of_underpaint():
    nodes = ast.walk(ast.parse(Path(spec_reader.__file__).read_text()))
    imports = [ast.unparse(x) for x in nodes if isinstance(x, ast.Import | ast.ImportFrom)]
    assert imports
    assert not any("underpaint" in line for line in imports)


@pytest.mark.parametrize("name", CASES)
def test_the_documented_format_gives_both_copies_of_a_whole_picture(name):
    original, carrier = case(name)
    reader = Reader(carrier)
    assert reader.is_carrier()
    assert reader.header() == bytes([2]) + bytes(21)  # so it tells nothing about the photo
    small, fine = reader.copies(tied=False)
    assert psnr(picture(*small), original) > 24
    assert psnr(picture(*fine), original) > 35


@pytest.mark.parametrize("name", CASES)
def test_nine_tenths_of_a_painting_give_nothing(name):
    _, carrier = case(name)
    whole = np.frombuffer(Reader(carrier).fine_data(), np.uint8)
    for kept in cuts(*carrier.shape[:2]):
        reader = Reader(carrier, kept)
        assert min(reader.bits_to_guess()) >= 128
        assert reader.copies(tied=False) is None
        assert np.mean(np.frombuffer(reader.fine_data(), np.uint8) == whole) < 0.01


def test_the_reader_does_fill_in_a_small_cut():
    original, carrier = case("short payload")
    kept = np.ones(carrier.shape[:2], bool)
    kept[-8:] = False
    small, fine = Reader(carrier, kept).copies(tied=False)
    assert psnr(picture(*small), original) > 24
    assert fine is None


def test_a_right_guess_at_the_photo_matches_no_better_than_chance():
    original, carrier = case("odd sides")
    guess = hide(CASES["odd sides"]()[1], pack(original, "guess"))
    theirs, ours = Reader(carrier), Reader(guess)
    assert np.mean(theirs.low_bits == ours.low_bits) == pytest.approx(0.5, abs=0.02)
    coded = (theirs.numbers >= 976) & (np.arange(21) < 11)
    assert np.mean((theirs.bits == ours.bits)[coded]) == pytest.approx(0.5, abs=0.06)


def test_the_grain_does_not_tell_how_simple_the_photo_is():
    painting = busy_on_top(320, 240)
    simple, detailed = (hide(painting, pack(x, "")) for x in (0 * painting, photo(320, 240)))
    assert psnr(simple, painting) == pytest.approx(psnr(detailed, painting), abs=0.3)


def test_a_cut_out_is_protected_though_the_cut_is_a_small_part_of_its_canvas():
    cut_out = np.dstack([photo(256, 192), np.zeros((192, 256), np.uint8)])
    cut_out[64:128, 96:160, 3] = 255
    carrier = hide(cut_out, pack(cut_out, ""))
    assert Reader(carrier).header()[1] == 1
    assert all(Reader(carrier).copies(tied=True))
    kept = np.ones((192, 256), bool)
    kept[64:72, 96:160] = False
    reader = Reader(carrier, kept)
    assert reader.bits_to_guess()[0] == 0  # the parity alone would fill it in
    assert reader.copies(tied=True) is reader.copies(tied=False) is None
    with pytest.raises(DamagedError):
        restore(carrier * kept[..., None])


@pytest.mark.parametrize("alpha", [0, 1, 7])
def test_what_cannot_be_seen_is_neither_hidden_nor_painted(style, alpha):
    results = []
    for secret in ("rocket", "astronaut"):
        faint = np.dstack([photo(176, 128), np.full((128, 176), 255, np.uint8)])
        faint[:64] = np.dstack([photo(176, 64, secret), np.full((64, 176), alpha, np.uint8)])
        carrier = np.array(Stylizer(style, strength=0, reversible=True)(faint))
        assert np.array_equal(carrier[..., 3], faint[..., 3])
        assert error(carrier[:56, :, :3], np.full((56, 176, 3), 128)) < 4
        results.append(np.array(restore(carrier[..., :3])))
    assert np.array_equal(*results)


def test_a_translucent_pixel_keeps_only_the_levels_that_show():
    alphas, levels = np.mgrid[8:256, :256]
    kept = visible_only(np.dstack([levels] * 3 + [alphas]).astype(np.uint8))[..., 0].astype(int)
    assert [len(set(row)) for row in kept] == list(range(9, 257))
    assert np.array_equal(np.round(kept * alphas / 255), np.round(levels * alphas / 255))


@pytest.mark.parametrize(
    ("name", "passphrase"),
    [("carrier.v1.png", None), ("carrier.v1.jpg", None), ("locked.v1.png", "open")],
)
def test_restyling_version_1_writes_version_2_with_the_same_copies(style, name, passphrase):
    again = Stylizer(style, method="fast", passphrase=passphrase).restyle(DATA / name)
    assert (inspect(DATA / name).version, inspect(again).version) == (1, 2)
    old = reveal(DATA / name, passphrase)[1]
    assert reveal(again, passphrase)[1] == old
    small, fine = Reader(again).copies(tied=False)
    assert (small[1], fine and fine[1]) == (old.robust.data, old.fine and old.fine.data)


def test_restyling_version_1_drops_what_could_not_be_seen_and_keeps_the_lock(style):
    with Image.open(DATA / "locked.v1.png") as image:
        old = np.array(image.convert("RGBA"))
    old[:64, :, 3] = 1
    again = np.array(Stylizer(style, method="fast", passphrase="open").restyle(old))
    assert inspect(again).locked
    back, original = np.array(restore(again[..., :3], "open")), photo(176, 128)
    assert psnr(back[:56], original[:56]) < 20 < 33 < psnr(back[64:], original[64:])


def saved_picture(carrier):
    Style.of(carrier).save("a.style")
    return Style.of("a.style").jpeg


@pytest.mark.parametrize(
    "copy",
    [
        saved_picture,
        lambda carrier: Lut(lattice(33), 0)(carrier),
        lambda carrier: Stylizer(carrier).sketch(carrier),
    ],
    ids=["saved style", "LUT", "sketch"],
)
def test_what_is_made_from_a_painting_s_pixels_holds_no_photo(copy):
    assert inspect(copy(case("photo")[1])) is None


def test_a_reversible_painting_is_always_the_same_style():
    carrier = case("photo")[1]
    assert Style.of(carrier).jpeg == Style.of(carrier).jpeg
