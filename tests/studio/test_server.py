import io
import mimetypes
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import httpx
import pytest
from browsing import until
from samples import PAINTING, error, frames_of, load, photo, rgb, save, video
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from underpaint import Stylizer
from underpaint.media.arrays import resize
from underpaint.studio import jobs, shelf

LOOK = {"styles": ["starry-night"], "method": "fast"}


def upload(client, path, role="source"):
    return client.post(f"files?role={role}", content=Path(path).read_bytes()).json()


def finished(client, id):
    until(lambda: client.get(f"jobs/{id}").json()["state"] in ("done", "failed"))
    return client.get(f"jobs/{id}").json()


def test_a_job_gives_what_the_api_does_and_passes_on_its_notes(client):
    clear = photo()[..., [0, 1, 2, 0]]
    source, style = upload(client, save(clear, "a.png")), upload(client, PAINTING, "style")
    order = {"source": source["id"], "look": {"styles": [style["id"]], "strength": 0.5}}
    png, jpg = (
        client.post("jobs", json=order | {"format": f}).json()["id"] for f in ("png", "jpg")
    )
    assert finished(client, png) == {"state": "done", "error": None, "notes": []}
    result = load(io.BytesIO(client.get(f"files/{png}").content))
    assert error(result, Stylizer(PAINTING, strength=0.5).paint(clear)) < 0.5
    assert finished(client, jpg)["notes"] == [
        "This format has no transparency, so it was laid over white."
    ]


@pytest.mark.parametrize(
    "headers",
    [{"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}, {"Origin": "null"}],
)
def test_other_sites_are_refused(client, headers):
    assert client.get("start").status_code == 200
    assert client.get("start", headers=headers).status_code == 403
    assert client.post("files", content=b"x", headers=headers).status_code == 403


def test_other_sites_cannot_open_the_camera_s_socket(served):
    url = served.url.replace("http", "ws") + "api/camera"
    with pytest.raises(InvalidStatus, match="403"):
        connect(url, origin="http://elsewhere.example", proxy=None)
    with connect(url, origin=served.url[:-1], proxy=None) as camera:
        camera.send(b"not a frame")
        assert camera.recv() == "A frame must be a JPEG."


def test_content_types_do_not_follow_the_system(client, served, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".html", ".svg", ".png"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_file_type("a.js")[0] == "text/plain"
    order = {"source": upload(client, save(photo(), "a.png"))["id"], "look": LOOK}
    finished(client, job := client.post("jobs", json=order).json()["id"])
    names = "", "studio.js", "layout.css", "icon.svg", f"api/files/{job}"
    found = [client.get(served.url + name).headers["content-type"].split(";")[0] for name in names]
    assert found == ["text/html", "text/javascript", "text/css", "image/svg+xml", "image/png"]
    assert client.get(served.url + "studio.py").status_code == 404


def test_a_look_is_checked_by_the_rules_of_the_options(client):
    order = {"source": upload(client, save(photo(), "a.png"))["id"], "look": LOOK | {"strength": 2}}
    answer = client.post("jobs", json=order)
    assert (answer.status_code, answer.json()["error"][:21]) == (400, "Strength must be from")


def test_sizes_are_limited(client):
    assert client.post("files", content=bytes(3_000_001)).status_code == 413
    assert client.post("files", content=iter([b"x"])).status_code == 411
    assert client.post("preview", content=bytes(2_000_001)).status_code == 413


def test_no_path_is_taken_from_a_client_or_given_to_it(client, served):
    id, path = upload(client, save(photo(), "a.png"))["id"], str(Path("a.png").resolve())
    for order in (
        {"source": path, "look": LOOK},
        {"source": id, "look": {"styles": [path]}},
        {"source": id, "look": LOOK | {"mask": {"size": [96, 64], "file": path}}},
    ):
        assert client.post("preview", json=order).status_code == 404
    for order in ({"look": LOOK | {"model": path}}, {"look": LOOK, "format": "/../x"}):
        assert client.post("jobs", json=order | {"source": id}).status_code == 400
    before = set(served.studio.shelf.folder.iterdir())
    answer = client.post("files?role=source", content=b"no picture")
    assert (answer.status_code, "/" in answer.json()["error"]) == (400, False)
    assert set(served.studio.shelf.folder.iterdir()) <= before


def test_the_queue_is_bounded_and_mishaps_do_not_disturb_other_jobs(client, served, monkeypatch):
    gate, work = threading.Event(), jobs.Job._work
    monkeypatch.setattr(jobs.Job, "_work", lambda *given: gate.wait() and work(*given))
    order = {"source": upload(client, video("a.mp4"))["id"], "look": LOOK, "format": "mp4"}
    answers = [client.post("jobs", json=order) for _ in range(jobs.MAX_JOBS + 1)]
    assert answers.pop().status_code == 429
    kept, *cancelled = (answer.json()["id"] for answer in answers)
    client.post("forget", json=cancelled)
    with socket.create_connection(served.listener.getsockname()) as broken_off:
        broken_off.sendall(
            b"POST /api/files HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nx"
        )
    gate.set()
    assert finished(client, kept)["state"] == "done"
    until(lambda: not any((served.studio.shelf.folder / id).exists() for id in cancelled))


def test_files_that_no_page_renews_are_removed(client, served):
    stale, renewed = (upload(client, save(photo(), "a.png"))["id"] for _ in range(2))
    for id in (stale, renewed):
        served.studio.shelf[id].touched -= shelf.MAX_IDLE
    client.post("sessions/a", json={"number": 1, "files": [renewed]})
    served.studio.shelf.sweep()
    assert [(served.studio.shelf.folder / id).exists() for id in (stale, renewed)] == [False, True]


def test_restoring_a_jpeg_says_that_only_the_small_copy_is_left(client):
    Stylizer("sea", method="fast", reversible=True)(photo(160, 128)).save("a.jpg")
    order = {"source": upload(client, "a.jpg")["id"], "task": "restore"}
    (note,) = finished(client, client.post("jobs", json=order).json()["id"])["notes"]
    assert "small copy" in note


def test_a_report_that_was_overtaken_changes_nothing(client, served):
    id = upload(client, save(photo(), "a.png"))["id"]
    client.post("sessions/b", json={"number": 2, "state": "new", "files": [id]})
    late = client.post("sessions/b", json={"number": 1, "state": "old", "files": ["gone"]})
    assert (late.json(), client.get("sessions/b").json()) == ({"lost": ["gone"]}, {"state": "new"})
    assert id in served.studio.shelf.items


def test_a_kept_style_stays_in_its_folder_and_replaces_none(client, served):
    id = upload(client, save(photo(), "a.png"), "style")["id"]
    kept = [client.post("styles", json={"id": id, "name": "../a/b"}).json()["id"] for _ in "12"]
    assert {path.name for path in served.studio.gallery.folder.iterdir()} == {
        "ab.style",
        "ab-2.style",
    }
    assert [client.post(f"styles/{x}/discard").status_code for x in (*kept, "sea")] == [
        200,
        200,
        404,
    ]


def test_a_sketch_has_the_strokes_once_the_groundwork_is_laid(client):
    look = {"styles": ["starry-night"], "keep_colors": True}
    view = {"source": upload(client, save(photo(), "a.png"))["id"], "look": look}
    bare, _, stroked, painting = (
        load(io.BytesIO(client.post("preview", json=view | {"kind": kind}).content))
        for kind in ("sketch", "groundwork", "sketch", "painting")
    )
    assert error(stroked, painting) < 1 < error(bare, painting)


def test_a_video_that_states_no_length_is_measured_and_shows_progress(client, monkeypatch):
    path = video("a.mkv", container_options={"live": "1"})
    source, seen, report = upload(client, path), [], jobs.Job._report
    assert source["clip"] == {"seconds": 0.4, "rate": 25, "animation": None, "is_cut": False}
    monkeypatch.setattr(
        jobs.Job, "_report", lambda job, *given: (report(job, *given), seen.append(job._progress))
    )
    order = {"source": source["id"], "look": LOOK, "format": "mp4", "clip": {"start": 0.08}}
    finished(client, client.post("jobs", json=order).json()["id"])
    assert (seen[-1]["done"], seen[-1]["total"]) == (8, 8)


@pytest.mark.parametrize("format", ["mp4", "webm"])
def test_a_mask_fits_a_video_whose_pixels_are_not_square(client, format):
    def stretch(stream):
        stream.cctx.sample_aspect_ratio = Fraction(2)

    source = upload(client, video("a.mp4", prepare=stretch))
    mask = {"size": source["size"], "steps": [{"kind": "draw", "points": [[0.25, 0], [0.25, 1]]}]}
    order = {"source": source["id"], "look": LOOK | {"mask": mask}, "format": format}
    id = client.post("jobs", json=order).json()["id"]
    assert (source["size"], finished(client, id)["error"]) == ([192, 64], None)
    Path("result").write_bytes(client.get(f"files/{id}").content)
    result = resize(rgb(frames_of("result")[0]), (96, 64))
    assert error(result[:, 48:], photo()[:, 48:]) < 8 < error(result[:, 22:26], photo()[:, 22:26])


def test_a_phone_s_data_track_does_not_read_like_damage(served):
    note = f"{served.studio.shelf.folder}/1/file.mp4: left out data track 2"
    assert served.studio.shelf.explain(note).startswith("The camera's own data")


def test_clients_at_once_each_get_their_own_picture(client):
    pictures = [photo(64 + 8 * i, 64) for i in range(8)]
    paths = [save(picture, f"{i}.png") for i, picture in enumerate(pictures)]

    def previewed(path):
        order = {"source": upload(client, path)["id"], "look": LOOK | {"strength": 0.1}}
        return load(io.BytesIO(client.post("preview", json=order).content))

    with ThreadPoolExecutor(8) as pool:
        assert max(map(error, pool.map(previewed, paths), pictures, strict=False)) < 12


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_command_listens_on_loopback_and_leaves_no_file(stop, tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    line = [sys.executable, "-m", "underpaint", "serve", "--no-browser"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(line, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            httpx.post(url + "api/files", content=b"private", timeout=120, trust_env=False)
            assert [path.read_bytes() for path in temporary.glob("*/*/file")] == [b"private"]
        finally:
            server.send_signal(stop)
    assert (server.returncode, list(temporary.iterdir())) == (0, [])
