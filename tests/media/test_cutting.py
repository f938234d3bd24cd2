from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from samples import files_here, frames_of, load, photo, rgb, save, video

from underpaint import UnderpaintError, preview


def counting(name, count=60, step=40, **options):
    """A clip whose frame number n is a grey of 4n."""
    pictures = [np.full((32, 32, 3), 4 * n, np.uint8) for n in range(count)]
    options.setdefault("options", {"crf": "4", "g": "10"})
    return video(name, pictures, range(0, count * step, step), **options)


def number(pixels):
    return round(np.mean(pixels) / 4)


def numbers(path):
    return [number(rgb(frame)) for frame in frames_of(path)]


def with_beep(name, codec, second):
    """A counting clip that is silent until this second."""
    with av.open(str(counting("silent.mkv"))) as source, av.open(name, "w") as out:
        copy = out.add_stream_from_template(source.streams[0])
        sound = out.add_stream(codec, 48000, layout="mono")
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = copy
            out.mux(packet)
        for at in range(0, 115_200, 960):
            wave = np.sin(np.arange(at, at + 960, dtype=np.float32) / 10) * (at >= second * 48000)
            frame = av.AudioFrame.from_ndarray(wave[None], "flt", "mono")
            frame.rate, frame.time_base, frame.pts = 48000, Fraction(1, 48000), at
            out.mux(sound.encode(frame))
        out.mux(sound.encode(None))
    return name


@pytest.mark.parametrize("source", ["a.mp4", "a.mkv", "a.ts"])
def test_a_span_has_its_frames_and_starts_at_zero(unchanged, source):
    output = unchanged.write(counting(source), "b.mp4", start=1.4, end="0:01.8")
    assert numbers(output) == list(range(35, 45))
    assert [frame.time for frame in frames_of(output)] == pytest.approx(np.arange(10) / 25)


def test_spans_that_meet_share_no_frame_and_lose_none(unchanged):
    first = unchanged.write(counting("a.mp4"), "b.mp4", end=1.01)
    second = unchanged.write("a.mp4", "c.mp4", start=1.01)
    assert numbers(first) + numbers(second) == list(range(60))
    assert frames_of(second)[1].time == pytest.approx(0.04)


@pytest.mark.parametrize(
    ("source", "codec", "output"),
    [("a.mp4", "aac", "b.mp4"), ("a.mov", "pcm_s16le", "b.mov"), ("a.mp4", "aac", "b.webm")],
)
def test_sound_is_cut_to_match(unchanged, source, codec, output):
    unchanged.write(with_beep(source, codec, 1.3), output, start=0.99, end=1.6)
    with av.open(output) as container:
        sounds = list(container.decode(audio=0))
    wave = np.hstack([x.to_ndarray()[0] for x in sounds])
    begins = sounds[0].time - frames_of(output)[0].time
    assert begins + (abs(wave) > wave.max() / 2).argmax() / 48000 == pytest.approx(0.3, abs=0.005)
    assert begins + len(wave) / 48000 == pytest.approx(0.6, abs=0.025)


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
@pytest.mark.parametrize(
    ("span", "shown"),
    [({"start": 0.2}, [0, 0.1]), ({"start": 0.04, "end": 0.2}, [0.06, 0.1]), ({"start": 0.32}, [])],
)
def test_subtitles_are_cut_to_match(unchanged, suffix, span, shown):
    output = unchanged.write(video("a.mkv", subtitle=True), f"b{suffix}", **span)
    with av.open(str(output)) as container:
        packets = [p for p in container.demux() if b"Hello there" in bytes(p)]
        times = [float(x * p.time_base) for p in packets for x in (p.pts, p.duration)]
    assert times == pytest.approx(shown, abs=0.005)


def test_chapters_are_cut_to_match(unchanged):
    with av.open(str(counting("a.mkv"))) as source, av.open("b.mkv", "w") as out:
        copy, tick = out.add_stream_from_template(source.streams[0]), Fraction(1, 10)
        parts = [
            {"id": i + 1, "start": 6 * i, "end": 6 * i + 6, "time_base": tick} for i in range(4)
        ]
        out.set_chapters([part | {"metadata": {"title": str(part["id"])}} for part in parts])
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = copy
            out.mux(packet)
    with av.open(str(unchanged.write("b.mkv", "c.mkv", start=1, end=1.6))) as container:
        found = [(x["metadata"]["title"], x["start"], x["end"]) for x in container.chapters()]
    assert found == [("2", 0, 200_000_000), ("3", 200_000_000, 600_000_000)]


def test_a_lasting_frame_is_split(unchanged):
    slides = [Image.new("RGB", (8, 8), (n,) * 3) for n in (0, 100, 200)]
    slides[0].save("a.gif", save_all=True, append_images=slides[1:], duration=2000)
    with Image.open(unchanged.write("a.gif", "b.gif", start=1.5, end=3)) as image:
        assert (image.n_frames, image.info["duration"]) == (2, 500)
        image.seek(1)
        assert image.info["duration"] == 1000
    assert preview("a.gif", at=6).duration == 6


def test_a_folder_is_cut_at_its_rate(unchanged):
    unchanged.write(counting("a.mp4", 12), "f/")
    unchanged.write("f", "g/", fps=10, start=0.5, end=0.8)
    assert [number(load(path)) for path in sorted(Path("g").iterdir())] == [5, 6, 7]


@pytest.mark.parametrize("name", ["b.png", "b.jpg", "b.tif"])
def test_a_picture_gets_the_frame_on_screen(cli, name):
    words = counting("a.mp4", audio=["aac"]), "-s", "starry-night", "--strength", 0
    assert cli("stylize", *words, "-ss", "1.43", "-o", name) == (0, [])
    assert number(load(name)) == 35


def test_a_picture_with_no_start_gets_the_first_frame_and_a_note(unchanged, caplog):
    assert number(load(unchanged.write(counting("a.mp4", 3), "b.png"))) == 0
    assert "first frame" in caplog.text


@pytest.mark.parametrize(("at", "expected"), [(0, 0), ("1.2", 30), (1.235, 30), (2.4, 59)])
def test_a_preview_at_a_time(at, expected):
    found = preview(counting("a.mp4"), at=at)
    assert (number(found.pixels), found.duration) == (expected, pytest.approx(2.4, abs=0.04))


@pytest.mark.parametrize(
    ("source", "output", "options", "words"),
    [
        ("a.mp4", "b.mp4", {"start": 9}, "ends at 0.4 s"),
        ("a.mp4", "b.png", {"start": 9}, "ends at 0.4 s"),
        ("a.mp4", "b.mp4", {"start": -1}, "start must be a time"),
        ("a.mp4", "b.mp4", {"end": "soon"}, "end must be a time"),
        ("a.mp4", "b.mp4", {"end": float("nan")}, "end must be a time"),
        ("a.mp4", "b.mp4", {"start": 0.2, "end": 0.2}, "end must be after start"),
        ("a.mp4", "b.jpg", {"end": 0.2}, "takes start, not end"),
        ("a.png", "b.png", {"start": 0}, "start is for clips"),
    ],
)
def test_bad_spans_are_refused(unchanged, source, output, options, words):
    video("a.mp4"), save(photo(), "a.png")
    with pytest.raises(UnderpaintError, match=words):
        unchanged.write(source, output, **options)
    assert files_here() == ["a.mp4", "a.png"]
