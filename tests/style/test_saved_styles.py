import io
import json
from base64 import b64decode, b64encode
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import MODELS, PAINTING, VERSION_1, error, load, photo, save, video

from underpaint import Style, Stylizer, UnderpaintError
from underpaint.models.model import load_model
from underpaint.style.style import MAX_BYTES


def encoded(image, format):
    image.save(buffer := io.BytesIO(), format)
    return b64encode(buffer.getvalue()).decode()


@pytest.fixture
def facts(other_style):
    other_style.save("a.style")
    return json.loads(Path("a.style").read_text())


def test_a_saved_style_is_exact_and_small(style):
    style.save("a.style")
    saved, model = Style.of("a.style"), load_model(None)
    assert np.array_equal(saved.statistics(model), style.statistics(model))
    assert np.array_equal(saved.picture, style.picture)
    assert Path("a.style").stat().st_size < 1_000_000


@pytest.mark.parametrize("options", [{}, {"method": "fast"}, {"mode": "photo"}])
@pytest.mark.parametrize("mask", [None, np.indices((384, 512))[1] < 320])
def test_a_saved_style_paints_as_its_picture_does(cli, options, mask):
    picture = save(photo(512, 384, "astronaut"), "a.png")  # JPEG shifts the colours of a tiny one
    words = () if mask is None else ("--mask", save(mask, "mask.png"))
    assert cli("save-style", picture, *words) == (0, [])
    given = Stylizer(picture, style_mask=mask, **options).paint(photo())
    assert error(Stylizer("a.style", **options).paint(photo()), given) < 1


def test_a_saved_style_suits_a_model_that_it_was_not_saved_for(other_style):
    other_style.save("a.style")
    given = (Stylizer(x, model=MODELS / "two-stage") for x in (other_style, "a.style"))
    assert error(*(stylizer.paint(photo()) for stylizer in given)) < 5  # one is from the JPEG


def test_a_saved_style_holds_no_metadata():
    exif = Image.Exif()
    exif[0x013B] = "A. Secret"  # the artist
    save(photo(), "secret.jpg", exif=exif, comment="A. Secret", xmp=b"<a>A. Secret</a>")
    assert Path("secret.jpg").read_bytes().count(b"A. Secret") == 3
    Style.of("secret.jpg").save("a.style")
    facts = json.loads(Path("a.style").read_text())
    assert set(facts) == {"format", "about", "meter", "measures", "picture"}
    assert facts["about"] == ""
    with Image.open(io.BytesIO(jpeg := b64decode(facts["picture"]))) as image:
        assert [name for name, _ in image.applist] == ["APP0"]  # JFIF
    assert b"Secret" not in jpeg


def test_a_stored_version_2_style_still_opens():
    saved, picture = Style.of(VERSION_1.with_name("coffee.v2.style")), photo(64, 48)
    assert np.array_equal(saved.mask > 0, np.indices((48, 64))[1] < 40)
    assert error(saved.picture[:, :40], picture[:, :40]) < 4
    assert error(saved.statistics(load_model(None))[:3] * 255, picture[:, :40].mean((0, 1))) < 2


def test_a_version_1_style_paints_as_the_network_paints_its_picture():
    whole = Stylizer(PAINTING, style_mask=np.ones((1, 1), bool), method="fast")  # with its border
    assert error(Stylizer(VERSION_1).paint(photo()), whole.paint(photo())) < 2


def test_a_version_1_style_gets_one_note_unless_no_brushwork_is_asked_for(cli):
    words = "stylize", save(photo(), "a.png"), video("b.mp4"), "-s", VERSION_1
    status, (note, summary) = cli(*words, "-o", "default/")
    assert (status, summary) == (0, "2 painted, 0 failed, 0 skipped")
    assert "run save-style on its picture again" in note
    assert cli(*words, "--method", "fast", "-o", "fast/") == (0, [summary])
    assert error(*(load(next(Path(x).glob("*.png"))) for x in ("default", "fast"))) < 1


def test_a_version_1_style_mixes_with_a_picture_in_the_network(other_style, caplog):
    styles = [VERSION_1, other_style]
    mixed, fast = (Stylizer(styles, method=x).paint(photo()) for x in (None, "fast"))
    assert error(mixed, fast) < 1
    assert len(caplog.records) == 1


def test_a_version_1_style_is_saved_again_as_it_was():
    Style.of(VERSION_1).save("a.style")
    assert json.loads(Path("a.style").read_text()) == json.loads(VERSION_1.read_text())
    with pytest.raises(UnderpaintError, match="needs its picture"):
        Style.of("a.style", mask=np.ones((4, 4), bool))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "newer"),
        ({"format": 2}, "not a saved style"),
        ({"meter": "other"}, "another model"),
        ({"measures": [1, 2]}, "another model"),
        ({"measures": [None]}, "not a saved style"),
        ({"measures": "x"}, "not a saved style"),
    ],
)
def test_a_style_that_does_not_fit_is_refused(change, cause):
    Path("a.style").write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(UnderpaintError, match=cause):
        Stylizer("a.style")


def with_size(facts, side):
    """A picture whose header claims this width and height."""
    data = bytearray(b64decode(facts["picture"]))
    start = data.index(b"\xff\xc0") + 5
    data[start : start + 4] = side.to_bytes(2) * 2
    return facts | {"picture": b64encode(data).decode()}


DAMAGE = {
    "a list": lambda x: [x],
    "no version": lambda x: x | {"format": None},
    "overflow": lambda x: x | {"measures": [1e39]},
    "a huge integer": lambda x: x | {"measures": [10**400]},
    "not base64": lambda x: x | {"picture": "a picture"},
    "no picture": lambda x: x | {"picture": None},
    "half a picture": lambda x: x | {"picture": x["picture"][:2000]},
    "another format": lambda x: x | {"picture": encoded(Image.fromarray(photo()), "TIFF")},
    "100 megapixels": lambda x: with_size(x, 10_000),
    "4 gigapixels": lambda x: with_size(x, 65_000),
    "a small mask": lambda x: x | {"mask": encoded(Image.new("L", (3, 3), 255), "PNG")},
    "an empty mask": lambda x: x | {"mask": encoded(Image.new("L", (128, 96)), "PNG")},
    "a huge mask": lambda x: x | {"mask": encoded(Image.new("1", (9000, 2000)), "PNG")},
    "too long": lambda x: x | {"about": "a" * MAX_BYTES},
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_or_oversized_style_gets_one_line(cli, facts, damage):
    Path("a.style").write_text(json.dumps(DAMAGE[damage](facts)))
    status, (line,) = cli("stylize", save(photo(), "a.png"), "-s", "a.style")
    assert (status, line.startswith("underpaint: a.style: not a saved style")) == (1, True)
    assert len(line) < 200


@pytest.mark.parametrize(
    "data", [b"", b'{"format": 2, "pic', b"\xff\xd8\xff", b"[" * 200_000], ids=len
)
def test_a_file_that_is_no_style_gets_one_line(data):
    Path("a.style").write_bytes(data)
    with pytest.raises(UnderpaintError, match=r"^a.style: not a saved style[^\n]*$"):
        Style.of("a.style")
