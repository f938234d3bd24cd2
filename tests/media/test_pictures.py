import struct
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from samples import error, load, photo, save

from underpaint import UnderpaintError
from underpaint.media.pictures import read_picture
from underpaint.media.profiles import SRGB, make_profile, profile_for
from underpaint.media.saving import FORMATS, write_picture

# What must be done to an upright picture so that each EXIF orientation puts it right again.
STORED = {
    1: lambda x: x,
    2: np.fliplr,
    3: lambda x: np.rot90(x, 2),
    4: np.flipud,
    5: lambda x: x.swapaxes(0, 1),
    6: np.rot90,
    7: lambda x: np.rot90(x, 2).swapaxes(0, 1),
    8: lambda x: np.rot90(x, -1),
}
P3_OF_SRGB_RED = (234, 51, 35)


def flat(colour):
    return np.full((16, 16, 3), colour, np.uint8)


def exif_with(tags):
    exif = Image.Exif()
    exif.update(tags)
    return exif


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
@pytest.mark.parametrize("orientation", STORED)
def test_orientation_is_applied_once(suffix, orientation):
    exif = exif_with({ExifTags.Base.Orientation: orientation})
    path = save(STORED[orientation](photo()), f"a{suffix}", exif=exif)
    assert error(read_picture(path), photo()) < 8


def test_a_turned_grey_tiff_is_not_garbled():
    grey = photo()[..., 1]
    path = save(np.rot90(grey), "a.tif", exif=exif_with({ExifTags.Base.Orientation: 6}))
    assert np.array_equal(read_picture(path)[..., 1], grey)


def test_a_pil_image_is_read_as_its_file_and_left_alone():
    path = save(np.rot90(photo()), "a.png", exif=exif_with({ExifTags.Base.Orientation: 6}))
    with Image.open(path) as image:
        assert np.array_equal(read_picture(image), photo())
        assert image.size == (64, 96)


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_is_written_and_read(suffix):
    write_picture(photo(), path := Path(f"a{suffix.upper()}"))
    assert error(read_picture(path), photo()) < (4 if suffix.startswith(".hei") else 3)  # 4:2:0


def test_content_decides_the_format_not_the_name():
    assert np.array_equal(read_picture(save(photo(), "a.jpg", format="PNG")), photo())


def test_icc_profile_is_converted():
    path = save(flat(P3_OF_SRGB_RED), "a.png", icc_profile=profile_for(12, 13))
    assert error(read_picture(path), flat((255, 0, 0))) < 2


def test_an_srgb_profile_changes_nothing():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert np.array_equal(read_picture(save(photo(), "a.png", icc_profile=profile)), photo())


def test_heic_colour_tags_stand_for_a_profile():
    heif = pillow_heif.from_pillow(Image.fromarray(flat(P3_OF_SRGB_RED)))
    heif.save("a.heic", quality=-1, chroma=444, color_primaries=12, transfer_characteristics=13)
    assert error(read_picture("a.heic"), flat((255, 0, 0))) < 5


def test_avif_colour_tags_stand_for_a_profile():
    data = save(flat(P3_OF_SRGB_RED), "a.avif", quality=100).read_bytes()
    Path("a.avif").write_bytes(data.replace(b"colrnclx\0\1", b"colrnclx\0\x0c"))
    assert error(read_picture("a.avif"), flat((255, 0, 0))) < 5


def test_adobe_rgb_named_only_in_exif():
    exif = exif_with({ExifTags.IFD.Exif: {ExifTags.IFD.Interop: {1: "R03"}}})
    path = save(flat((144, 255, 60)), "a.jpg", exif=exif, quality=100)
    assert error(read_picture(path), flat((0, 255, 0))) < 6


def test_png_gamma():
    info = PngImagePlugin.PngInfo()
    info.add(b"gAMA", struct.pack(">I", 100_000))
    assert error(read_picture(save(flat(55), "a.png", pnginfo=info)), flat(128)) < 1.5


def test_grey_with_an_rgb_profile():
    path = save(flat(55)[..., 0], "a.png", icc_profile=make_profile(SRGB, lambda x: x))
    assert error(read_picture(path), flat(128)) < 1.5


def test_a_damaged_profile_is_named(caplog):
    assert np.array_equal(read_picture(save(photo(), "a.png", icc_profile=b"junk")), photo())
    assert "colour profile is damaged" in caplog.text


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("1", ".tif"), ("L", ".jpg"), ("P", ".bmp"), ("CMYK", ".jpg"), ("LA", ".png")],
)
def test_modes(mode, suffix):
    image = Image.fromarray(photo()).convert(mode)
    image.save(f"a{suffix}", **({"quality": 98} if suffix == ".jpg" else {}))
    assert error(read_picture(f"a{suffix}"), image.convert("RGB")) < 3


@pytest.mark.parametrize(
    ("name", "dtype", "white"),
    [("a.png", "<u2", 65535), ("a.tif", "<u2", 65535), ("a.tif", ">u2", 65535), ("a.tif", "f4", 1)],
)
def test_deep_grey_is_scaled_not_clipped(name, dtype, white):
    grey = photo()[..., 1]
    path = save((grey / 255 * white).astype(dtype), name)
    assert error(read_picture(path)[..., 0], grey) < 0.1


def test_what_lies_under_transparency_is_dropped():
    pixels = np.dstack([photo(), np.full((64, 96), 200, np.uint8)])
    pixels[:20] = 255, 0, 255, 0
    for source in (pixels, save(pixels, "a.png")):
        read = read_picture(source)
        assert not read[:20].any()
        assert np.array_equal(read[20:], pixels[20:])


def test_a_colour_key_is_transparency():
    pixels = photo()
    pixels[:20] = 255, 0, 255
    alpha = read_picture(save(pixels, "a.png", transparency=(255, 0, 255)))[..., 3]
    assert not alpha[:20].any()
    assert alpha[20:].all()


def test_jpeg_out_is_fine_and_bare(stylizer):
    save(photo(), "a.jpg", exif=exif_with({ExifTags.IFD.GPSInfo: {1: "N"}}), comment="at home")
    stylizer.write("a.jpg", "b.jpg")
    stylizer("a.jpg").save("c.jpg")
    for name in ("b.jpg", "c.jpg"):
        with Image.open(name) as image:
            assert not {"exif", "comment", "xmp"} & set(image.info)
            assert all(layer[1:3] == (1, 1) for layer in image.layer)
            assert error(image, stylizer.paint("a.jpg")) < 4


def test_transparency_to_jpeg_is_white_and_named(caplog):
    write_picture(np.zeros((8, 8, 4), np.uint8), Path("a.jpg"))
    assert load("a.jpg").min() == 255
    assert "no transparency" in caplog.text


@pytest.mark.parametrize(
    "suffix", [".jpg", ".png", ".webp", ".tif", ".bmp", ".gif", ".avif", ".heic"]
)
def test_a_truncated_picture_is_refused(suffix):
    write_picture(photo(), path := Path(f"a{suffix}"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UnderpaintError, match=path.name):
        read_picture(path)


def test_too_large_is_refused_from_the_header():
    data = save(photo(), "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 20000, 20000) + data[24:29]
    Path("a.png").write_bytes(
        data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    )
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(UnderpaintError, match="limit of 260 megapixels"):
        read_picture("a.png")
    assert limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize(
    "bad",
    [np.zeros((4, 4, 3), int), np.zeros((3, 8, 8), np.uint8), np.zeros((0, 4, 3), np.uint8), None],
)
def test_bad_arrays(bad):
    with pytest.raises(UnderpaintError, match="array"):
        read_picture(bad)


@pytest.mark.parametrize("size", [(96, 64), (33, 17), (301, 75), (601, 75)])
def test_heic_is_written_as_apple_writes_it(size):
    write_picture(photo(*size), Path("a.heic"))
    heif = pillow_heif.open_heif("a.heic")
    assert (heif.size, heif.info["chroma"]) == (size, 420)
    assert size[0] < 64 or b"clap" not in Path("a.heic").read_bytes()
    assert size[0] < 512 or heif.info["tiling"]["tile_width"] == 512
    assert error(read_picture("a.heic"), photo(*size)) < 6
