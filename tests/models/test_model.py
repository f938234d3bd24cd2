import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import MODELS, PAINTING, error, photo, psnr, save, video

from underpaint import Style, Stylizer, UnderpaintError
from underpaint.models.folder import SHIPPED
from underpaint.models.model import Model

# Refuses and records any use of the network, in this process and in those that it forks.
WATCH = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "urllib.Request"):
        open("tried", "w").close()
        raise OSError("no network in this test")
sys.addaudithook(watch)
"""


def watched(code, tmp_path):
    """Whether the code tried the network, as run by a new user outside CI."""
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    subprocess.run([sys.executable, "-c", WATCH + code], env=environment, check=True)
    return Path("tried").exists()


def test_painting_tries_no_connection_and_loads_no_torch(tmp_path):
    save(photo(), "a.png")
    video("a.mp4")
    code = f"""
from underpaint import Stylizer
from underpaint.cli import main
Stylizer("a.png")("a.png")
assert main(["stylize", "a.png", "a.mp4", "--style", {str(PAINTING)!r}, "-o", "out/"]) == 0
assert "openvino" in sys.modules and "torch" not in sys.modules
"""
    assert not watched(code, tmp_path)
    assert not (tmp_path / "intel").exists()  # where the telemetry keeps a user's id


def test_the_watch_sees_openvino_s_telemetry_when_it_is_left_on(tmp_path):
    assert watched("import openvino", tmp_path)


def test_the_fast_path_agrees_with_float32(style):
    picture = photo(256, 192)
    exact = Stylizer(style, model=Model(SHIPPED / "art", exact=True)).paint(picture)
    assert psnr(Stylizer(style).paint(picture), exact) > 35


def test_a_model_for_any_size_paints_the_same(style):
    flexible = Stylizer(style, model=Model.shipped(any_size=True))
    for picture in (photo(96, 64), photo(50, 70)):
        assert psnr(flexible.paint(picture), Stylizer(style).paint(picture)) > 35


@pytest.mark.parametrize("name", ["starry-night", "neon", "chessboard", "plain"])
def test_frames_in_integers_agree_with_float32(name):
    rng, squares = np.random.default_rng(0), np.indices((16, 16)).sum(0) % 2
    cells = {"neon": rng.integers(2, size=(16, 16, 3)), "chessboard": np.dstack([squares] * 3)}
    cells["plain"] = np.broadcast_to([1, 0, 0], (16, 16, 3))
    style = (255 * cells[name]).astype("u1").repeat(8, 0).repeat(8, 1) if name in cells else name
    fast, exact = (
        next(Stylizer(style, model=Model(SHIPPED / "art", exact)).stream([photo(320, 256)]))
        for exact in (False, True)
    )
    inner = np.s_[48:-48, 48:-48]  # the two mirror the picture's edge in different ways
    assert error(fast[inner], exact[inner]) < 1 + 0.12 * exact.std((0, 1)).mean()


def test_a_processor_without_bf16_or_vnni_gives_the_same_frame(style):
    model, picture = Model.shipped().for_clips, photo(128, 96)
    _, brush = model.survey(picture, np.full((96, 128), 255, np.uint8), style.code(model))
    np.savez("given.npz", picture[None], brush[None])
    code = """
import numpy as np
from underpaint.engines.openvino import Graph
from underpaint.models.folder import SHIPPED
graph = Graph(SHIPPED / "art/clips/frame.onnx", True)
np.save("old.npy", graph(*np.load("given.npz").values())[0][0])
"""
    older = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", code], env=older, check=True)
    here = Model(SHIPPED / "art", exact=True).for_clips.run("frame", picture, brush)
    assert error(np.load("old.npy"), here) < 2


def test_a_model_within_another_paints_its_clips_and_not_its_stills():
    shutil.copytree(MODELS / "two-stage", "outer")
    shutil.copytree(MODELS / "end-to-end", "outer/clips")
    style = Style.of(PAINTING, "outer")
    both, outer, inner = (
        Stylizer(style, model=folder)
        for folder in ("outer", MODELS / "two-stage", MODELS / "end-to-end")
    )
    assert np.array_equal(both.paint(photo()), outer.paint(photo()))
    assert np.array_equal(next(both.stream([photo()])), next(inner.stream([photo()])))


def test_a_version_1_card_opens():
    shutil.copytree(MODELS / "two-stage", "old")
    card = json.loads(Path("old/card.json").read_text())
    kept = {key: card[key] for key in ("graphs", "meter", "measures", "stride", "margin")}
    Path("old/card.json").write_text(json.dumps(kept | {"training": [], "format": 1}))
    old, new = (Stylizer(photo(), model=folder) for folder in ("old", MODELS / "two-stage"))
    assert psnr(old.paint(photo()), new.paint(photo())) > 35


def test_shipped_models_are_small_and_hold_no_local_paths():
    files = [path for path in SHIPPED.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 15e6
    assert not any(b"site-packages" in path.read_bytes() for path in files)


def test_bad_model_folders_are_named():
    with pytest.raises(UnderpaintError, match="not a model folder"):
        Stylizer(photo(), model=".")
    card = shutil.copytree(SHIPPED / "art", Path("model")) / "card.json"
    Path("model/vgg.safetensors").write_bytes(b"short")
    with pytest.raises(UnderpaintError, match="damaged"):
        Stylizer(photo(), model="model")
    card.write_text(json.dumps(json.loads(card.read_text()) | {"format": 99}))
    with pytest.raises(UnderpaintError, match="newer"):
        Stylizer(photo(), model="model")
