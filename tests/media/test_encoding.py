import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import imagecodecs
import numpy as np
import pytest
from samples import PAINTING, error, files_here, frames_of, photo, psnr, rgb, save, video

from underpaint import Stylizer, UnderpaintError, preview
from underpaint.media.video import formats
from underpaint.media.video.timecode import advanced

SHORT = range(0, 120, 40)
CODECS = [("h264", ".mp4"), ("hevc", ".mp4"), ("av1", ".webm"), ("vp9", ".mkv"), ("prores", ".mov")]


def stream_of(path):
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        return stream.cctx.codec.canonical_name, stream.cctx.pix_fmt, stream.cctx.codec_tag


def ten_bit(name, levels=(400,), transfer=1):
    """Each frame is a grey slope of 64 codes from its level on, where 8 bits have 16."""
    with av.open(name, "w") as out:
        stream = out.add_stream("libx264", 25, {"qp": "0"}, width=256, height=64)
        stream.cctx.pix_fmt, stream.cctx.color_trc = "yuv420p10le", transfer
        for level in levels:
            frame = av.VideoFrame(256, 64, "yuv420p10le")
            for plane, values in zip(
                frame.planes, (level + np.arange(256) // 4, 512, 512), strict=True
            ):
                np.frombuffer(plane, "u2").reshape(plane.height, -1)[:, : plane.width] = values
            out.mux(stream.encode(frame))
        out.mux(stream.encode(None))
    return name


def luma(frame):
    return np.frombuffer(frame.planes[0], "u2").reshape(frame.height, -1)[:, : frame.width]


@pytest.fixture(scope="module")
def grader():
    return Stylizer(PAINTING, mode="photo", strength=0.01)


@pytest.mark.parametrize(("codec", "suffix"), CODECS)
def test_each_codec_obeys_quality_in_silence(unchanged, capfd, codec, suffix):
    source = video("a.mp4", times=SHORT, audio=["aac"])
    low, high = (unchanged.write(source, f"{q}{suffix}", codec=codec, quality=q) for q in (1, 100))
    assert stream_of(high)[0] == codec
    assert low.stat().st_size < high.stat().st_size
    scores = [psnr(rgb(frames_of(path)[2]), rgb(frames_of(source)[2])) for path in (low, high)]
    assert scores[1] > max(scores[0], 34)
    assert [x.time for x in frames_of(high)] == pytest.approx([0, 0.04, 0.08], abs=0.01)
    assert capfd.readouterr() == ("", "")


def test_only_tiny_frames_get_a_finer_rate_factor():
    areas = 1920 * 1080, 320 * 240, 160 * 120, 4
    factors = [formats.CODECS["h264"].settings(None, area)["crf"] for area in areas]
    assert factors == ["21", "21", "17", "10"]


def test_hevc_is_tagged_for_apples_players(cli):
    words = video("a.mp4", times=SHORT), "-s", "sea", "--strength", 0, "-o", "b.mov"
    assert cli("stylize", *words, "--codec", "hevc", "--quality", 50) == (0, [])
    assert stream_of("b.mov") == ("hevc", "yuv420p", "hvc1")


@pytest.mark.parametrize("codec", ["hevc", "av1", "prores"])
def test_odd_sizes(unchanged, codec):
    source = video("a.mp4", [photo(65, 67)], [0], layout="yuv444p")
    (frame,) = frames_of(unchanged.write(source, "b.mkv", codec=codec))
    assert error(rgb(frame)[:67, :65], photo(65, 67)) < 10


@pytest.mark.parametrize("codec", ["hevc", "av1"])
def test_frames_too_small_for_an_encoder_are_refused(unchanged, codec):
    with pytest.raises(UnderpaintError, match=f"{codec} needs 64 pixels a side"):
        unchanged.write(video("a.mp4", [photo(2, 2)], [0]), "b.mp4", codec=codec)


@pytest.mark.parametrize("matrix", [1, 5, 6])
def test_prores_states_its_colours(unchanged, matrix):
    source = video("a.mp4", times=[0], matrix=matrix, full_range=True)
    (frame,) = frames_of(unchanged.write(source, "b.mov", codec="prores"))
    assert (frame.colorspace, frame.color_primaries) == (1 if matrix == 1 else 6, 1)
    before, after = (preview(path).pixels.mean((0, 1)) for path in (source, "b.mov"))
    assert error(before, after) < 0.5


def test_prores_keeps_transparency(unchanged, caplog):
    alpha = np.tile(np.linspace(0, 255, 96).astype(np.uint8), (64, 1))
    save(np.dstack([photo(), alpha]), "f_1.png")
    (frame,) = frames_of(unchanged.write("f_%d.png", "b.mov", codec="prores"))
    assert error(frame.to_ndarray(format="rgba")[..., 3], alpha) < 1
    assert not caplog.text


@pytest.mark.parametrize(
    ("output", "codec"), [("b.mp4", None), ("b.mkv", "av1"), ("b.mov", "prores")]
)
def test_ten_bits_stay_ten_in_photo_mode(grader, caplog, output, codec):
    (frame,) = frames_of(grader.write(ten_bit("a.mp4"), output, codec=codec, quality=100))
    assert frame.format.name.endswith("p10le")
    assert len(np.unique(luma(frame))) > 55
    assert error(luma(frame), luma(frames_of("a.mp4")[0])) < 6
    assert not caplog.text


def test_ten_bits_pass_through_sixteen_bit_frames_unchanged(caplog):
    same = Stylizer(PAINTING, mode="photo", strength=0)
    same.write(ten_bit("a.mp4", [64, 400, 877]), "f_%d.tif")
    assert imagecodecs.imread("f_1.tif").dtype == np.uint16
    after = frames_of(same.write("f_%d.tif", "b.mov", codec="prores"))
    for ours, theirs in zip(after, frames_of("a.mp4"), strict=True):
        assert error(luma(ours), luma(theirs)) < 0.6
    assert "16 bits became 10" in caplog.text


def test_ten_bit_fades_and_hdr(grader):
    levels = [600, 700, 800, 870]
    for ours, level in zip(
        frames_of(grader.write(ten_bit("a.mp4", levels), "b.mp4")), levels, strict=True
    ):
        assert luma(ours).mean() == pytest.approx(level + 32, abs=10)
    source = ten_bit("hlg.mp4", transfer=18)
    deep, plain = (
        frames_of(grader.write(source, f"{x}.mp4", codec=x))[0] for x in ("hevc", "h264")
    )
    assert error(rgb(deep), rgb(plain)) < 2


@pytest.mark.parametrize(
    ("output", "codec"), [("b.mp4", "h264"), ("b.webm", None), ("b.gif", None), ("b.jpg", None)]
)
def test_depth_that_a_format_cannot_hold_is_named(grader, caplog, output, codec):
    grader.write(ten_bit("a.mp4"), output, codec=codec)
    assert "10 bits became 8, as this format" in caplog.text


def test_depth_that_painting_loses_is_named(unchanged, caplog):
    assert stream_of(unchanged.write(ten_bit("a.mp4"), "b.mp4"))[:2] == ("h264", "yuv420p")
    assert "10 bits became 8, as only the photo mode" in caplog.text


@pytest.mark.parametrize("suffix", [".mov", ".mp4", ".mkv"])
@pytest.mark.parametrize(("start", "expected"), [(None, "09:59:59:22"), (0.2, "10:00:00:02")])
def test_timecode_is_kept(unchanged, caplog, suffix, start, expected):
    source = video("a.mov", prepare=lambda x: x.metadata.update(timecode="09:59:59:22"))
    output = unchanged.write(unchanged.write(source, f"b{suffix}"), "c.mov", start=start)
    with av.open(str(output)) as container:
        assert container.streams.data[0].metadata["timecode"] == expected
    assert not caplog.text


@pytest.mark.parametrize(
    ("timecode", "frames", "rate", "expected"),
    [
        ("00:00:59;29", 1, 30, "00:01:00;02"),
        ("00:09:59;29", 1, 30, "00:10:00;00"),
        ("00:01:00;02", 0, 30, "00:01:00;02"),
        ("00:00:00;00", 107_892, 30, "01:00:00;00"),
        ("01:11:59;59", 1, 60, "01:12:00;04"),
        ("23:59:59:23", 1, 24, "00:00:00:00"),
    ],
)
def test_timecode_advances(timecode, frames, rate, expected):
    assert advanced(timecode, frames, Fraction(1000 * rate, 1001)) == expected


@pytest.mark.parametrize(
    ("source", "output", "options", "words"),
    [
        ("a.mp4", "b.mp4", {"codec": "prores"}, r"write it as \.mov or \.mkv"),
        ("a.mp4", "b.webm", {"codec": "h264"}, "cannot hold"),
        ("a.mp4", "b.mp4", {"codec": "divx"}, "codec must be h264 or"),
        ("a.mp4", "b.gif", {"codec": "h264"}, "codec is for video"),
        ("a.mp4", "f/", {"quality": 50}, "quality is for"),
        ("a.mp4", "b.mp4", {"quality": 0}, "from 1 to 100"),
        ("a.mp4", "b.mp4", {"quality": 101}, "from 1 to 100"),
        ("a.mp4", "-", {"quality": 50}, "needs a codec"),
        ("a.png", "b.png", {"codec": "av1"}, "is for clips"),
        ("a.png", "-", {}, "a pipe carries video"),
        ("-", None, {}, "give an output"),
    ],
)
def test_what_does_not_apply_is_refused(unchanged, source, output, options, words):
    video("a.mp4", times=SHORT), save(photo(), "a.png")
    with pytest.raises(UnderpaintError, match=words):
        unchanged.write(source, output, **options)
    assert files_here() == ["a.mp4", "a.png"]


def piped(*words, **how):
    command = [sys.executable, "-m", "underpaint", "stylize", "-", "-s", "sea", "--strength", "0"]
    return subprocess.run([*command, *words], capture_output=True, check=False, **how)


def test_a_pipe_carries_picture_sound_and_subtitles():
    source = video("a.mkv", audio=["pcm_s16le"], subtitle=True)
    done = piped("-o", "-", "--start", "0.08", input=source.read_bytes())
    assert (done.returncode, done.stderr, files_here()) == (0, b"", ["a.mkv"])
    assert b"Hello there" in done.stdout
    Path("b.mkv").write_bytes(done.stdout)
    assert stream_of("b.mkv")[:2] == ("rawvideo", "yuv420p")
    frames = frames_of("b.mkv")
    assert (len(frames), frames[0].colorspace) == (8, 1)
    assert error(rgb(frames[0]), rgb(frames_of(source)[2])) < 2
    with av.open("b.mkv") as container:
        assert next(container.decode(audio=0)).samples


def test_a_pipe_is_graded_in_ten_bits():
    source = Path(ten_bit("a.mkv", [400] * 3))
    done = piped("-o", "-", "--mode", "photo", "--strength", "0.01", input=source.read_bytes())
    assert (done.returncode, done.stderr) == (0, b"")
    Path("b.mkv").write_bytes(done.stdout)
    assert error(luma(frames_of("b.mkv")[2]), luma(frames_of(source)[2])) < 6


def test_a_pipe_that_holds_no_video_gets_one_line():
    done = piped("-o", "b.mp4", input=b"words" * 99)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, b"-f matroska" in line, files_here()) == (1, True, [])


@pytest.mark.skipif(sys.platform == "win32", reason="it has no /dev/stdin")
def test_a_file_on_standard_input_is_never_overwritten():
    with video("a.mkv").open("rb") as file:
        assert b"is an input" in piped("-o", "a.mkv", "--overwrite", stdin=file).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no /dev/stdout")
def test_standard_output_is_never_added_to_an_input():
    before = (source := video("a.mkv")).read_bytes()
    command = [sys.executable, "-m", "underpaint", "stylize", source, "-s", "sea", "-o", "-"]
    with source.open("ab") as file:
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, check=False)
    assert (b"is an input" in done.stderr, source.read_bytes()) == (True, before)
