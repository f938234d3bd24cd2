import struct
import zlib
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import pytest
from PIL import ExifTags, Image
from samples import error, load, photo, save

from underpaint import Stylizer, UnderpaintError
from underpaint.media.pictures import read_picture
from underpaint.media.profiles import ADOBE_RGB, make_profile
from underpaint.media.sixteen_bit import read_deep

DEEP = photo() * np.uint16(256) + np.random.default_rng(0).integers(
    256, size=(64, 96, 3), dtype="u2"
)
ALPHA = np.tile(np.linspace(-9000, 80000, 96).clip(0, 65535).astype("u2"), (64, 1))


def png(pixels, chunk=None):
    data = bytes(imagecodecs.png_encode(pixels))
    if chunk:  # after the header
        packed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        data = data[:33] + packed + data[33:]
    Path("a.png").write_bytes(data)
    return Path("a.png")


def tiff(pixels, **options):
    Path("a.tif").write_bytes(imagecodecs.tiff_encode(np.ascontiguousarray(pixels), **options))
    return Path("a.tif")


@pytest.mark.parametrize("write", [png, tiff])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_every_bit_goes_through(write, suffix, style):
    Stylizer(style, mode="photo", strength=0).write(write(DEEP), f"out{suffix}")
    assert np.array_equal(cv2.imread(f"out{suffix}", cv2.IMREAD_UNCHANGED)[..., ::-1], DEEP)


@pytest.mark.parametrize(
    "options",
    [{}, {"keep_colors": True, "strength": 0.7}, {"size": 300}, {"mask": np.eye(32, 1000) < 9}],
)
def test_a_ramp_of_few_8_bit_levels_stays_smooth(style, options):
    ramp = np.broadcast_to(np.linspace(30000, 31000, 1000, dtype="u2")[:, None], (32, 1000, 3))
    stylizer = Stylizer(style, mode="photo", **options)
    stylizer.write(tiff(ramp), "out.tif")
    result = read_deep(Path("out.tif"))
    assert len(np.unique(result[4, :, 1])) > 100
    assert error(result / 257, stylizer.paint("a.tif")) < 2


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_and_profile_are_as_in_8_bits(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    profile = make_profile(ADOBE_RGB, lambda x: x**2.2)
    for make in (
        lambda: png(DEEP, b"eXIf" + exif.tobytes()[6:]),
        lambda: png(DEEP, b"iCCPa\0\0" + zlib.compress(profile)),
        lambda: save(DEEP[..., 0], "a.tif", exif=exif, icc_profile=profile),
    ):
        assert error(read_deep(path := make()) / 257, read_picture(path)) < 1


def test_planes_and_alpha(style):
    assert np.array_equal(
        read_deep(tiff(np.moveaxis(DEEP, 2, 0), photometric="rgb", planarconfig=2)), DEEP
    )
    clear = np.dstack([DEEP * (ALPHA > 0)[..., None], ALPHA])
    assert np.array_equal(read_deep(png(np.dstack([DEEP, ALPHA]))), clear)
    multiplied = np.dstack([DEEP * (ALPHA / 65535)[..., None], ALPHA]).astype("u2")
    assert error(read_deep(tiff(multiplied, photometric="rgb", extrasample=1)), clear) < 9
    Stylizer(style, mode="photo").write("a.png", "out.tif")
    result = read_deep(Path("out.tif"))
    assert np.array_equal(result[..., 3], ALPHA)
    assert not result[ALPHA == 0].any()


def test_other_formats_and_the_art_mode_give_8_bits(style, stylizer):
    assert read_deep(save(photo(), "plain.png")) is None
    assert load(Stylizer(style, mode="photo").write(png(DEEP), "out.jpg")).dtype == np.uint8
    assert read_deep(stylizer.write("a.png", "out.png")) is None
    Path("a.png").write_bytes(Path("a.png").read_bytes()[:9000])
    with pytest.raises(UnderpaintError, match="damaged or cut short"):
        read_deep(Path("a.png"))
