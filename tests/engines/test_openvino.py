import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import PAINTING, error, photo, save, video

from underpaint import Model, Stylizer, UnderpaintError
from underpaint.engines import openvino
from underpaint.engines.openvino import Graph
from underpaint.models.folder import SHIPPED
from underpaint.render.sampling import full_weight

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
    environment = {
        "HOME": str(tmp_path),
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(SHIPPED.parents[1]),
    }
    subprocess.run([sys.executable, "-c", WATCH + code], env=environment, check=True)
    return Path("tried").exists()


def test_painting_tries_no_connection_and_loads_no_torch(tmp_path):
    save(photo(), "a.png")
    video("a.mp4")
    code = f"""
from underpaint import Stylizer
from underpaint.cli import main
Stylizer("a.png", method="fast")("a.png")
assert main(["stylize", "a.png", "a.mp4", "--style", {str(PAINTING)!r}, "-o", "out/"]) == 0
assert "openvino" in sys.modules and not {{"torch", "pydantic"}} & set(sys.modules)
"""
    assert not watched(code, tmp_path)
    assert not (tmp_path / "intel").exists()  # where the telemetry keeps a user's id


def test_the_watch_sees_openvino_s_telemetry_when_it_is_left_on(tmp_path):
    assert watched("import openvino", tmp_path)


def test_a_processor_without_bf16_or_vnni_gives_the_same_frame(style):
    model, picture = Model.shipped().for_clips, photo(128, 96)
    _, conditioning = model.survey(picture, full_weight(picture), style.code(model), None)
    np.savez("given.npz", picture[None], conditioning[None])
    code = """
import numpy as np
from underpaint.engines.openvino import Graph
from underpaint.models.folder import SHIPPED
graph = Graph(SHIPPED / "art/clips/frame.onnx", True)
np.save("old.npy", graph(*np.load("given.npz").values())[0][0])
"""
    older = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", code], env=older, check=True)
    here = Model(SHIPPED / "art", exact=True).for_clips.run("frame", picture, conditioning)
    assert error(np.load("old.npy"), here) < 2


def test_other_processors_than_x86_paint_in_float32(style, monkeypatch):
    """OpenVINO's own choice on ARM is float16, in which the art model's graphs fail."""
    exact = Stylizer(style, model=Model(SHIPPED / "art", exact=True))
    expected = exact.paint(photo()), *exact.stream([photo()])
    monkeypatch.setattr(openvino, "IS_X86", False)
    precisions, core = [], openvino.core()

    class Watched:
        read_model = core.read_model

        def compile_model(self, model, device, config):
            precisions.append(config.get("INFERENCE_PRECISION_HINT"))
            return core.compile_model(model, device, config)

    monkeypatch.setattr(openvino, "core", Watched)
    other = Stylizer(style, model=Model.shipped(), method="fast")
    assert np.array_equal([other.paint(photo()), *other.stream([photo()])], expected)
    other.model.measure(photo(), full_weight(photo()))
    assert set(precisions) == {"f32"}


def test_other_processors_than_x86_compile_for_each_size(monkeypatch):
    """With open sizes, OpenVINO on ARM gets the shapes in a survey wrong."""
    monkeypatch.setattr(openvino, "IS_X86", False)
    model = Model.shipped(any_size=True)
    assert [name for name in model.manifest.graphs if model._graph(name).any_size] == ["measure"]


def test_memory_does_not_grow_with_the_number_of_sizes():
    code = """
import numpy as np, psutil
from underpaint import Model, Style, Stylizer
from underpaint.bench.timing import scene
stylizer = Stylizer("sea", model=Model.shipped(any_size=True), method="fast")
for i in range(80):
    picture = scene(48 + 8 * (i % 9), 48 + 8 * (i // 9))
    stylizer.paint(picture), Style.of(picture, stylizer.model)
    if i in (4, 79):
        print(psutil.Process().memory_info().rss)
"""
    few, many = map(int, subprocess.check_output([sys.executable, "-c", code]).split())
    assert many < 1.25 * few


def test_a_graph_runs_by_itself_and_names_its_file_if_it_cannot(style):
    graph, model = Graph(SHIPPED / "art" / "describe.onnx"), Model.shipped()
    assert np.array_equal(graph(style.statistics(model)[None])[0][0], style.code(model))
    with pytest.raises(UnderpaintError, match=r"^[^\n]*describe.onnx: cannot be run[^\n]*$"):
        graph(np.zeros((1, 5), np.float32))
    with pytest.raises(UnderpaintError, match="missing or damaged"):
        Graph(PAINTING)(photo()[None])
