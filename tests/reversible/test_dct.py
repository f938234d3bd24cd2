import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from samples import error, files_here, load, photo, psnr, save, video

from underpaint import (
    DamagedError,
    NothingHiddenError,
    PassphraseError,
    Stylizer,
    UnderpaintError,
    inspect,
    restore,
)
from underpaint.reversible.pictures import Reversible, hide, pack, reveal

PHOTO = photo(256, 192)
DATA = Path(__file__).parent.parent / "data"
STYLE = ["--style", "starry-night", "--method", "fast"]


@pytest.fixture(scope="module")
def hiding(style):
    return Stylizer(style, method="fast", reversible=True)


@pytest.fixture(scope="module")
def art(hiding):
    return hiding(PHOTO)


@pytest.fixture(scope="module")
def payload():
    return pack(PHOTO, "photo")


def as_jpeg(pixels, quality=75):
    return save(np.asarray(pixels)[..., :3], "again.jpg", quality=quality)


@pytest.mark.parametrize("suffix", [".png", ".webp", ".tif", ".bmp"])
def test_a_lossless_file_gives_the_fine_copy(art, suffix):
    art.save(f"art{suffix}")
    assert inspect(f"art{suffix}").fine
    assert psnr(restore(f"art{suffix}"), PHOTO) > 37


def test_the_painting_hardly_changes_and_gives_both_copies(either):
    art = replace(either, reversible=True)(PHOTO)
    assert psnr(art, either.paint(PHOTO)) > 35
    assert psnr(restore(art), PHOTO) > 37
    assert psnr(restore(as_jpeg(art)), PHOTO) > 24


@pytest.mark.parametrize("quality", [75, 77, 80, 85, 92])
def test_the_small_copy_survives_jpeg(art, quality, caplog):
    path = as_jpeg(art, quality)
    assert not inspect(path).fine
    assert psnr(restore(path), PHOTO) > 24
    assert "only the small copy" in caplog.text


def test_a_jpeg_output_survives_a_second_jpeg(payload):
    Reversible(hide(photo(256, 192, "rocket"), payload), payload).save("art.jpg")
    with Image.open(as_jpeg(load("art.jpg"))) as again:
        assert psnr(restore(again), PHOTO) > 24


@pytest.mark.parametrize("colour", [(255, 255, 255), (0, 0, 0), (255, 0, 0), (0, 255, 255), None])
def test_flat_and_saturated_paintings_carry(payload, colour):
    painting = np.full_like(PHOTO, colour) if colour else (PHOTO > 128) * np.uint8(255)
    carrier = hide(painting, payload)
    assert reveal(carrier, None)[1] == payload
    assert reveal(as_jpeg(carrier), None)[1].robust == payload.robust


@pytest.mark.parametrize(("quality", "subsampling"), [(75, "4:2:0"), (80, "4:2:0"), (90, "4:4:4")])
def test_a_vivid_jpeg_that_was_saved_as_png_is_read(payload, quality, subsampling):
    hue = np.array(Image.fromarray(photo(256, 192, "starry_night")).convert("HSV"))[..., 0]
    planes = hue, np.full_like(hue, 255), PHOTO[..., 0] // 2 + 127
    vivid = np.array(Image.merge("HSV", list(map(Image.fromarray, planes))).convert("RGB"))
    save(hide(vivid, payload), "art.jpg", quality=quality, subsampling=subsampling)
    clipped = load("art.jpg")
    assert np.mean((clipped % 255 == 0).any(2)) > 0.1
    assert reveal(save(clipped, "art.png"), None)[1].robust == payload.robust


@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(st.integers(136, 230), st.integers(128, 170), st.integers(0, 2**32), st.floats(0, 2))
def test_any_size_and_any_noise_come_back(width, height, seed, contrast):
    noise = np.random.default_rng(seed).normal(128, 100 * contrast, (2, height, width, 3))
    picture, painting = noise.clip(0, 255).astype(np.uint8)
    packed = pack(picture, "photo")
    restored, found = reveal(hide(painting, packed), None)
    assert (found, restored.shape) == (packed, picture.shape)


def test_ten_restyles_lose_nothing(art, style, other_style):
    stylizers, again = [Stylizer(x, method="fast") for x in (style, other_style)], art
    for i in range(10):
        again = stylizers[i % 2].restyle(again)
    assert np.array_equal(restore(again), restore(art))
    assert psnr(again, stylizers[1].paint(PHOTO)) > 26


def test_restyling_smaller_hides_the_photo_anew(art, style, method):
    assert (
        psnr(restore(Stylizer(style, method=method, size=192).restyle(art)), photo(192, 144)) > 33
    )


def test_nothing_damaged_and_locked_are_told_apart(art, style):
    assert inspect(PHOTO) is None
    with pytest.raises(NothingHiddenError):
        restore(photo(20, 20))
    scribbled = np.array(art)
    scribbled[:70] = 128
    with pytest.raises(DamagedError):
        restore(scribbled)
    locked = Stylizer(style, method="fast", reversible=True, passphrase="caf\u00e9")(PHOTO)
    assert inspect(locked).locked
    for guess, message in ((None, "locked"), ("cafe", "wrong passphrase")):
        with pytest.raises(PassphraseError, match=message):
            restore(locked, guess)
    assert np.array_equal(restore(locked, "cafe\u0301"), restore(art))
    assert psnr(restore(as_jpeg(locked), "caf\u00e9"), PHOTO) > 24


def test_a_small_mark_costs_only_the_fine_copy(art):
    signed = np.array(art)
    signed[8:16, 8:32] = 0
    assert not inspect(signed).fine


def test_restyling_with_a_passphrase_locks(art, style):
    assert inspect(Stylizer(style, method="fast", passphrase="x").restyle(art)).locked


def test_no_pixel_under_zero_alpha_is_hidden(hiding):
    cut_out = np.dstack([PHOTO, np.full(PHOTO.shape[:2], 255, np.uint8)])
    cut_out[:96] = 255, 0, 255, 0
    hiding(cut_out).save("art.png")
    back = np.array(restore("art.png"))
    assert np.array_equal(back[..., 3], cut_out[..., 3])
    assert psnr(back[96:], cut_out[96:]) > 37
    assert error(np.array(restore(load("art.png")[..., :3]))[:90], cut_out[:90, :, :3]) > 80
    with pytest.raises(UnderpaintError, match="transparency"):
        hiding(cut_out).save("art.jpg")


@pytest.mark.parametrize(
    "options",
    [{}, {"strength": 0}, {"strength": 0.02}, {"keep_colors": True}, {"mask": 0 * PHOTO[:1, :1]}],
)
@pytest.mark.parametrize("turns", [0, 1])
def test_plain_stylizing_leaves_nothing_to_recover(art, style, method, options, turns):
    result = Stylizer(style, method=method, **options).paint(np.rot90(art, turns))
    result = np.rot90(result, -turns)
    assert inspect(result) is None
    assert np.mean((result ^ np.asarray(art)) & 1) == pytest.approx(0.5, abs=0.05)


def test_a_version_1_carrier_is_wiped_too(style):
    old = load(DATA / "carrier.v1.png")
    result = Stylizer(style, strength=0).paint(old)
    assert inspect(result) is None
    assert np.mean((result ^ old) & 1) == pytest.approx(0.5, abs=0.05)


def test_a_save_that_would_lose_the_photo_fails(art):
    with pytest.raises(UnderpaintError, match="would not come back"):
        art.save("art.jpg", quality=30)
    assert files_here() == []
    art.save(buffer := io.BytesIO(), "PNG")
    assert inspect(Image.open(buffer)).fine


@pytest.mark.parametrize(
    ("name", "passphrase", "least"),
    [
        ("carrier.v1.png", None, 35),
        ("carrier.v1.jpg", None, 20),
        ("locked.v1.png", "open", 35),
        ("carrier.v2.png", None, 35),
    ],
)
def test_stored_carriers_still_open(name, passphrase, least):
    assert psnr(restore(DATA / name, passphrase), photo(176, 128)) > least


def test_the_commands(cli):
    save(PHOTO, "photo.jpg", quality=95)
    status, (line,) = cli("stylize", "photo.jpg", *STYLE, "--reversible")
    assert (status, cli.out, "ANYONE" in line) == (0, "photo-starry-night.png\n", True)
    assert cli("restyle", "photo-starry-night.png", "-s", "photo.jpg", "-o", "b.png")[0] == 0
    assert cli("inspect", "b.png")[0] == 0
    assert "fine copy, 256x192" in cli.out
    assert cli("restore", "b.png") == (0, [])
    assert psnr(load("b-restored.png"), load("photo.jpg")) > 37
    assert cli("restore", "b.png", "-o", "b.png", "--overwrite")[0] == 1
    assert "nothing hidden" in cli("restore", "photo.jpg")[1][0]


def test_the_passphrase_comes_from_a_prompt_or_the_environment(cli, monkeypatch):
    save(PHOTO, "photo.png")
    monkeypatch.setattr("getpass.getpass", lambda prompt: "secret")
    words = ["stylize", "photo.png", *STYLE, "--passphrase", "-o", "art.png"]
    assert "needs --reversible" in cli(*words)[1][0]
    assert cli(*words, "--reversible")[0] == 0
    assert "locked" in cli("restore", "art.png")[1][0]
    monkeypatch.setenv("UNDERPAINT_PASSPHRASE", "secret")
    assert cli("restore", "art.png") == (0, [])


@pytest.mark.parametrize(
    ("source", "output", "cause"),
    [
        ("small.png", "o.png", "too small"),
        ("a.mp4", "o.mp4", "still picture"),
        ("a.png", "o.avif", "cannot hold"),
    ],
)
def test_what_cannot_carry_is_refused(cli, source, output, cause):
    save(photo(), "small.png"), save(PHOTO, "a.png"), video("a.mp4")
    status, (line,) = cli("stylize", source, *STYLE, "--reversible", "-o", output)
    assert (status, cause in line, Path(output).exists()) == (1, True, False)
