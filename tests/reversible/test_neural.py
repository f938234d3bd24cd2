"""Hiding by the two trained models in models/."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import MODELS, PAINTING, error, files_here, load, photo, psnr, save

from underpaint import Model, NothingHiddenError, Stylizer, UnderpaintError, inspect, restore
from underpaint.render import sampling, tiles

PHOTO, OTHER = photo(203, 157), photo(160, 160, "astronaut")
LEAST = 20  # dB


@pytest.fixture(scope="module")
def models():
    return {name: Model(str(MODELS / name), any_size=True) for name in ("two-stage", "end-to-end")}


@pytest.fixture(params=["two-stage", "end-to-end"])
def model(request, models):
    return models[request.param]


def carrier(model, pixels=PHOTO, style=PAINTING, **options):
    return Stylizer(style, model=model, reversible=True, **options).paint(pixels)


def test_the_commands(model, cli):
    given = "--model", model.folder
    words = "stylize", save(PHOTO, "a.png"), "-s", PAINTING, "--reversible", "-o", "art.png"
    status, (note,) = cli(*words, *given)
    assert (status, "ANYONE" in note) == (0, True)
    assert psnr(load("art.png"), PHOTO) < 14
    assert cli("restore", "art.png", "-o", "back.png", *given) == (0, [])
    assert psnr(load("back.png"), PHOTO) > LEAST
    direct = carrier(model, style=OTHER)
    for more in ([], ["--via-photo"]):
        words = "restyle", "art.png", "-s", save(OTHER, "b.png"), "-o", "again.png", "--overwrite"
        assert cli(*words, *given, *more)[0] == 0
        assert psnr(load("again.png"), direct) > LEAST - 2
        assert psnr(restore("again.png", model=model), PHOTO) > LEAST - 2


def test_each_folder_is_small(model):
    assert sum(path.stat().st_size for path in model.folder.iterdir()) <= 8_000_000


def test_a_stored_carrier_still_opens(model):
    kept = Path(__file__).parent.parent / "data" / f"{model.folder.name}.png"
    assert psnr(restore(kept, model=model), photo(128, 128)) > LEAST - 2


def test_tiles_agree_with_the_whole(model, monkeypatch):
    large = photo(643, 481)
    whole = restore(carrier(model, large), model=model)
    monkeypatch.setattr(tiles, "AREA", 400**2)
    assert psnr(restore(carrier(model, large), model=model), whole) > 45
    monkeypatch.setattr(sampling, "AREA", 450**2)
    assert psnr(restore(carrier(model, large), model=model), large) > LEAST - 2


def test_transparency_is_kept(model):
    alpha = np.full(PHOTO.shape[:2], 255, np.uint8)
    alpha[:, :40] = 0
    Stylizer(PAINTING, model=model, reversible=True)(np.dstack([PHOTO, alpha])).save("a.png")
    back = np.asarray(restore("a.png", model=model))
    assert np.array_equal(back[..., 3], alpha)
    assert not back[:, :40].any()
    assert psnr(back[:, 40:, :3], PHOTO[:, 40:]) > LEAST


def test_what_cannot_be_seen_is_not_hidden(model):
    alpha = np.full(PHOTO.shape[:2], 255, np.uint8)
    alpha[:, :100] = 1
    other = PHOTO.copy()
    other[:, :100] = 255 - PHOTO[:, :100]
    assert np.array_equal(*(carrier(model, np.dstack([rgb, alpha])) for rgb in (PHOTO, other)))


def test_only_its_own_carriers_are_read(model, models):
    plain = Stylizer(PAINTING, model=model).paint(PHOTO)
    for picture in (PHOTO, plain, carrier(None), carrier(model)[8:], photo(20, 20)):
        with pytest.raises(NothingHiddenError, match="nothing hidden"):
            restore(picture, model=model)
    with pytest.raises(NothingHiddenError, match="another model"):
        restore(carrier(models["two-stage"]), model=models["end-to-end"])


def test_without_the_model_its_carrier_is_named_and_not_passed_on(model):
    art = carrier(model)
    for call in (restore, inspect, Stylizer(PAINTING, strength=0.1), Stylizer(OTHER, mode="photo")):
        with pytest.raises(UnderpaintError, match="trained model"):
            call(art)


def test_a_jpeg_is_not_written_and_is_read_with_a_warning(model, caplog):
    art = Stylizer(PAINTING, model=model, reversible=True)(PHOTO)
    with pytest.raises(UnderpaintError, match="would not come back"):
        art.save("a.jpg")
    assert not files_here()
    Image.fromarray(np.asarray(art)).save("a.jpg", quality=75)
    assert restore("a.jpg", model=model).size == art.size
    assert "only guessed at" in caplog.text


def test_a_two_stage_model_hides_in_other_paintings(models):
    hider = models["two-stage"]
    for model, options in ((None, {"hider": hider}), (hider, {"strength": 0.7, "size": 190})):
        art = carrier(model, **options)
        expected = Stylizer(PAINTING, strength=0, size=options.get("size")).paint(PHOTO)
        assert psnr(restore(art, model=hider), expected) > LEAST - 3
        plain = Stylizer(PAINTING, model=model, **options | {"hider": None})
        assert error(art, plain.paint(PHOTO)) < 6


def test_what_trained_models_refuse(models):
    for options, message in (
        ({"model": models["end-to-end"], "strength": 0.5}, "own plain painting"),
        ({"hider": models["end-to-end"]}, "own plain painting"),
        ({"model": models["two-stage"], "passphrase": "secret"}, "cannot lock"),
        ({"hider": Model.shipped()}, "hides nothing"),
    ):
        with pytest.raises(UnderpaintError, match=message):
            Stylizer(PAINTING, reversible=True, **options)
    with pytest.raises(UnderpaintError, match="too small"):
        carrier(models["two-stage"], photo(100, 100))
