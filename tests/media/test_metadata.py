import io
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from samples import error, photo, save, video

from underpaint import Stylizer, UnderpaintError
from underpaint.media.metadata import Metadata, read_metadata
from underpaint.media.pictures import open_picture
from underpaint.media.saving import write_picture
from underpaint.media.sixteen_bit import read_deep

Tag, IFD = ExifTags.Base, ExifTags.IFD
SUFFIXES = [".jpg", ".png", ".tif", ".webp", ".avif", ".heic"]
RIGHTS = "© Zoë".encode()


def from_a_camera():
    exif = Image.Exif()
    exif.update({Tag.Make: "Acme", Tag.Copyright: RIGHTS, Tag.ImageDescription: "SECRET"})
    exif[IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "SECRET"}
    exif[IFD.Exif] = {
        Tag.DateTimeOriginal: "2020:01:02 03:04:05",
        Tag.FNumber: 2.8,
        Tag.BodySerialNumber: "SECRET",
        Tag.MakerNote: b"SECRET",
    }
    xmp = b"<dc:creator><rdf:Seq><rdf:li>A &amp; B</rdf:li></rdf:Seq></dc:creator><x>SECRET</x>"
    return save(photo(), "camera.jpg", exif=exif, xmp=xmp, dpi=(300, 300), comment="SECRET")


def check_tags(path, dpi, has_credits):
    with open_picture(path) as image:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
        exif = image.getexif()
        camera = exif.get_ifd(IFD.Exif)
        stated = image.info["dpi"][0] if "dpi" in image.info else exif[Tag.XResolution]
        assert "sRGB" in ImageCms.getProfileDescription(profile)
        assert float(stated) == pytest.approx(dpi, abs=0.05)
        assert IFD.GPSInfo not in exif
        assert b"SECRET" not in path.read_bytes()
        found = [exif.get(x) for x in (Tag.Make, Tag.Artist, Tag.Copyright)]
        found += [camera.get(Tag.DateTimeOriginal), float(camera.get(Tag.FNumber, 0))]
    credits = ["Acme", "A & B", RIGHTS.decode("latin-1"), "2020:01:02 03:04:05", 2.8]
    assert found == (credits if has_credits else [None] * 4 + [0])


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("keep", [False, True])
def test_results_are_tagged_and_keep_their_print_size(unchanged, suffix, keep):
    stylizer = unchanged.replace(size=48, keep_metadata=keep)
    check_tags(first := stylizer.write(from_a_camera(), f"a{suffix}"), 150, keep)
    stylizer(first.read_bytes()).save("b.jpg", quality=50)
    check_tags(Path("b.jpg"), 150, keep)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [3, 4])
def test_so_are_those_of_sixteen_bits(suffix, channels):
    pixels = np.random.default_rng(0).integers(1, 65536, (64, 96, channels), np.uint16)
    write_picture(pixels, path := Path(f"a{suffix}"), read_metadata(from_a_camera(), True))
    check_tags(path, 300, True)
    assert error(read_deep(path), pixels) == 0


def test_the_flag_keeps_metadata_but_not_a_clips(cli):
    words = "-s sea --strength 0 --keep-metadata".split()
    assert cli("stylize", from_a_camera(), *words, "-o", "a.jpg") == (0, [])
    check_tags(Path("a.jpg"), 300, True)
    status, (line,) = cli("stylize", video("a.mp4"), *words)
    assert (status, "only for still pictures" in line) == (1, True)


def test_no_print_size_is_made_up():
    (exif := Image.Exif())[Tag.Make] = "Acme"
    for name in ("a.jpg", "a.tif", "a.png"):
        assert read_metadata(save(photo(), name, exif=exif)) == Metadata()


def test_a_turned_picture_swaps_its_resolutions():
    (exif := Image.Exif())[Tag.Orientation] = 6
    metadata = read_metadata(save(photo(), "a.jpg", exif=exif, dpi=(100, 200)))
    assert metadata.dpi_at((64, 96)) == (200, 100)


def test_a_pngs_own_credits_are_read():
    (texts := PngImagePlugin.PngInfo()).add_text("Author", "Ann")
    assert read_metadata(save(photo(), "a.png", pnginfo=texts), True).main == {Tag.Artist: b"Ann"}


def test_broken_metadata_does_not_stop_a_painting(unchanged):
    path = save(photo(), "a.jpg", exif=b"Exif\0\0MM\0*\xff\xff\xff\xff", xmp=b"\xff<dc:rights>")
    assert unchanged.replace(keep_metadata=True)(path).size == (96, 64)


def test_size_enlarges_only_on_request(cli):
    source = save(photo(), "a.png", dpi=(127, 127))
    status, (note,) = cli("stylize", source, "-s", "sea", "--method", "fast", "--size", 192)
    assert (status, "--enlarge" in note) == (0, True)
    result = Stylizer("sea", size=480, enlarge=True)(source)
    assert (result.size, result.info["dpi"]) == ((480, 320), (635, 635))
    blurred = Stylizer("sea")(source).resize(result.size, Image.Resampling.LANCZOS)
    crisp, soft = (np.abs(np.diff(np.asarray(x, float), axis=1)).mean() for x in (result, blurred))
    assert crisp > 1.5 * soft


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "needs a size"),
        ({"size": 200, "mode": "photo"}, "art mode"),
        ({"size": 10**6}, "limit"),
    ],
)
def test_what_cannot_be_enlarged_is_refused(options, cause):
    with pytest.raises(UnderpaintError, match=cause):
        Stylizer("sea", enlarge=True, **options)(photo())
