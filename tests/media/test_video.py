import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from samples import error, files_here, frames_of, load, photo, rgb, video

from underpaint import UnderpaintError

CONTAINERS = [".mp4", ".mov", ".mkv", ".webm"]
BARS = np.array([[(200, 40, 40), (40, 200, 40), (40, 40, 200), (20, 20, 20)]], np.uint8)


def bars(width=128, height=64):
    return BARS.repeat(height, 0).repeat(width // 4, 1)


def bar_colours(pixels):
    height, width = pixels.shape[:2]
    return pixels[height // 2, width // 8 :: width // 4][None]


def audio_packets(path):
    with av.open(str(path)) as container:
        return [bytes(packet) for packet in container.demux(audio=0) if packet.size]


@pytest.mark.parametrize("suffix", CONTAINERS)
def test_variable_frame_rate_is_kept(stylizer, suffix):
    times = [0, 33, 66, 233, 400, 433]
    frames = frames_of(stylizer.write(video("a.mp4", times=times), f"b{suffix}"))
    assert [frame.time * 1000 for frame in frames] == pytest.approx(times, abs=1)
    assert error(rgb(frames[0]), next(stylizer.stream([photo()]))) < 12


def test_sound_is_copied_and_place_is_not(stylizer):
    output = stylizer.write(video("a.mp4", audio=["aac"]), "b.mp4")
    assert audio_packets(output) == audio_packets("a.mp4")
    data = output.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")  # so it plays while it loads
    with av.open(str(output)) as container:
        assert "location" not in container.metadata
        assert container.streams.video[0].cctx.pix_fmt == "yuv420p"


@pytest.mark.parametrize("suffix", CONTAINERS)
def test_all_tracks_are_carried(unchanged, suffix, caplog):
    source = video("a.mkv", audio=["pcm_s16le", "aac"], subtitle=True)
    output = str(unchanged.write(source, f"b{suffix}"))
    for track, language in enumerate(["eng", "fra"]):
        with av.open(output) as container:
            assert container.streams.audio[track].language == language
            length = sum(sound.samples / sound.rate for sound in container.decode(audio=track))
            assert length == pytest.approx(0.4, abs=0.07)
    with av.open(output) as container:
        (packet,) = (p for p in container.demux(subtitles=0) if b"Hello there" in bytes(p))
        assert packet.pts * packet.time_base == pytest.approx(0.1, abs=0.05)
        assert packet.duration * packet.time_base == pytest.approx(0.2, abs=0.01)
    assert not caplog.text


def test_a_dropped_track_is_named(unchanged, caplog):
    unchanged.write(video("a.mp4", audio=["aac"]), "b.gif")
    assert "left out audio track 1 (aac)" in caplog.text


@pytest.mark.parametrize("suffix", CONTAINERS)
def test_late_sound_stays_late(unchanged, suffix):
    source = video("a.mkv", times=range(600_000, 600_400, 40), audio=["pcm_s16le"], audio_start=200)
    output = unchanged.write(source, f"b{suffix}")
    with av.open(str(output)) as container:
        sound = next(container.decode(audio=0)).time
    assert frames_of(output)[0].time == pytest.approx(0, abs=0.01)
    assert sound == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("matrix", [1, 6])
@pytest.mark.parametrize("full_range", [False, True])
def test_matrix_and_range(unchanged, matrix, full_range):
    source = video("a.mp4", [bars()], [0], matrix=matrix, full_range=full_range)
    assert error(bar_colours(load(unchanged.write(source, "f/") / "000001.png")), BARS) < 2
    (frame,) = frames_of(unchanged.write(source, "b.mp4"))
    assert (frame.colorspace, frame.color_range) == (matrix, 1 + full_range)
    assert error(bar_colours(rgb(frame)), BARS) < 2.5


@pytest.mark.parametrize(("size", "matrix"), [((1280, 720), 1), ((128, 64), 6)])
def test_untagged_video_is_read_as_players_do(unchanged, size, matrix):
    source = video("a.mp4", [bars(*size)], [0], matrix=matrix, tagged=False)
    assert error(bar_colours(load(unchanged.write(source, "f/") / "000001.png")), BARS) < 2


@pytest.mark.parametrize(("transfer", "white"), [(18, 191), (16, 148)])  # 203 nits in HLG and PQ
def test_hdr_is_tone_mapped(unchanged, transfer, white):
    def tag(stream):
        stream.cctx.color_primaries, stream.cctx.color_trc = 9, transfer

    pictures = [np.full((32, 32, 3), level, np.uint8) for level in (0, white, 235)]
    source = video("a.mp4", pictures, [0, 40, 80], layout="yuv420p10le", matrix=9, prepare=tag)
    frames = frames_of(unchanged.write(source, "b.mp4"))
    black, paper, glare = (rgb(frame).mean() for frame in frames)
    assert black < 3
    assert 225 < paper < glare
    assert (frames[0].color_primaries, frames[0].color_trc) == (1, 1)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda x: np.rot90(x, -1)),
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, -1), lambda x: np.rot90(x, 2)),
        ((-1, 0, 0, 1), np.fliplr),
        ((0, 1, 1, 0), lambda x: x.swapaxes(0, 1)),
    ],
)
def test_rotation_and_mirroring(unchanged, matrix, shown):
    data = bytearray(video("a.mp4").read_bytes())
    a, b, c, d = (x << 16 for x in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    Path("a.mp4").write_bytes(data)
    frame = frames_of(unchanged.write("a.mp4", "b.mp4"))[0]
    assert frame.rotation == 0
    assert error(rgb(frame), shown(photo())) < 7


@pytest.mark.parametrize(
    ("suffix", "width"), [(".mp4", 96), (".mkv", 96), (".webm", 128), (".gif", 128)]
)
def test_pixel_aspect(unchanged, suffix, width):
    def stretch(stream):
        stream.cctx.sample_aspect_ratio = Fraction(4, 3)

    with av.open(str(unchanged.write(video("a.mp4", prepare=stretch), f"b{suffix}"))) as container:
        stream = container.streams.video[0]
        assert (stream.cctx.width, stream.cctx.width * (stream.sample_aspect_ratio or 1)) == (
            width,
            128,
        )


@pytest.mark.parametrize(
    ("suffix", "size"), [(".mkv", (33, 17)), (".webm", (33, 17)), (".mp4", (34, 18))]
)
def test_odd_sizes(stylizer, suffix, size, caplog):
    source = video("a.mp4", [photo(33, 17)], [0], layout="yuv444p")
    (frame,) = frames_of(stylizer.write(source, f"b{suffix}"))
    assert (frame.width, frame.height) == size
    assert ("padded" in caplog.text) == (suffix == ".mp4")


def test_interlaced_video_loses_its_combs(unchanged):
    pictures = [np.zeros((64, 96, 3), np.uint8) for _ in range(5)]
    for i, picture in enumerate(pictures):
        picture[0::2, 16 * i : 16 * i + 8] = picture[1::2, 16 * i + 8 : 16 * i + 16] = 255
    source = video(
        "a.mp4", pictures, range(0, 200, 40), options={"crf": "4", "x264-params": "tff=1"}
    )
    frames = frames_of(unchanged.write(source, "b.mkv"))
    assert len(frames) == 5
    assert error(rgb(frames[2])[0::2], rgb(frames[2])[1::2]) < 4


def test_joined_recordings_of_two_sizes(unchanged):
    parts = [video(f"{i}.ts", [photo(96 * i, 64 * i)] * 10, audio=["aac"]) for i in (1, 2)]
    Path("a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames = frames_of(unchanged.write("a.ts", "b.mp4"))
    assert [frame.width for frame in frames] == [96] * 20
    assert np.diff([frame.time for frame in frames]) == pytest.approx([0.04] * 19, abs=0.002)


def test_frames_are_numbered_and_replace_only_frames(stylizer):
    folder = stylizer.write(video("a.mp4"), "f/")
    assert sorted(p.name for p in folder.iterdir()) == [f"{i:06d}.png" for i in range(1, 11)]
    assert np.array_equal(load("f/000001.png"), load("f/000010.png"))  # a still camera
    Path("f/notes.txt").write_text("mine")
    short = video("b.mp4", times=[0])
    with pytest.raises(UnderpaintError, match="exists already"):
        stylizer.write(short, "f/")
    stylizer.write(short, "f/", overwrite=True)
    assert sorted(p.name for p in folder.iterdir()) == ["000001.png", "notes.txt"]


@pytest.mark.parametrize("output", ["b.mp4", "f/"])
@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})]
)
def test_a_video_that_breaks_off_leaves_nothing(unchanged, name, options, output):
    noise = np.random.default_rng(0).integers(256, size=(30, 32, 32, 3), dtype=np.uint8)
    path = video(name, list(noise), range(0, 1200, 40), container_options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UnderpaintError, match=name):
        unchanged.write(path, output)
    assert files_here() == [name]


def test_a_playlist_is_not_followed(unchanged):
    video("real.mp4")
    Path("a.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    with pytest.raises(UnderpaintError, match="not a picture or video"):
        unchanged.write("a.mp4", "b.mp4")


def test_a_name_is_never_a_protocol(unchanged):
    video("a.mp4").rename("take:1 100%d.mp4")
    assert len(frames_of(unchanged.write("take:1 100%d.mp4", "pipe:1.mp4").resolve())) == 10


def test_reordered_frames_in_avi_keep_their_pace(unchanged):
    with av.open("a.avi", "w") as container:
        stream = container.add_stream("libx264", 25, width=96, height=64)
        for _ in range(15):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(photo(), "rgb24")))
        container.mux(stream.encode(None))
    times = [frame.time for frame in frames_of(unchanged.write("a.avi", "b.mp4"))]
    assert np.diff(times) == pytest.approx([0.04] * 14)


@pytest.mark.parametrize("suffix", [".mp4", ".mov"])
@pytest.mark.parametrize("codec", ["libmp3lame", "mp2", "libopus", "flac"])
def test_sound_that_apple_plays_silent_becomes_aac(unchanged, codec, suffix):
    with av.open(str(unchanged.write(video("a.mkv", audio=[codec]), f"b{suffix}"))) as container:
        assert container.streams.audio[0].name == "aac"
        wave = np.hstack([sound.to_ndarray() for sound in container.decode(audio=0)])
    assert wave.size / 48000 == pytest.approx(0.4, abs=0.08)
    assert wave.std() == pytest.approx(0.35, abs=0.05)


def test_aac_of_a_rare_profile_is_transcoded(unchanged):
    data = video("a.mp4", audio=["aac"]).read_bytes()
    Path("a.mp4").write_bytes(data.replace(b"\x80\x05\x11\x88", b"\x80\x05\x09\x88"))
    for path, profile in (("a.mp4", "Main"), (unchanged.write("a.mp4", "b.mp4"), "LC")):
        with av.open(str(path)) as container:
            assert container.streams.audio[0].profile == profile


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_latin_1_titles_come_out_as_utf_8(unchanged, suffix):
    video("a.mkv", audio=["aac"])
    with av.open("a.mkv") as source, av.open("b.mkv", "w") as out:
        copies = [out.add_stream_from_template(stream) for stream in source.streams]
        out.metadata["title"] = copies[1].metadata["title"] = "cafX"
        chapter = {"id": 1, "start": 0, "end": 1, "time_base": Fraction(1, 5)}
        out.set_chapters([chapter | {"metadata": {"title": "thX"}}])
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = copies[packet.stream.index]
            out.mux(packet)
    data = Path("b.mkv").read_bytes().replace(b"cafX", b"caf\xe9").replace(b"thX", b"th\xe9")
    Path("b.mkv").write_bytes(data)
    output = unchanged.write("b.mkv", f"c{suffix}")
    assert "café".encode() in output.read_bytes()
    with av.open(str(output)) as container:
        assert container.chapters()[0]["metadata"]["title"] == "thé"


def add_box(path, kind, body):
    """Into the H.264 sample entry of a file whose index comes last."""
    data = bytearray(path.read_bytes())
    box, moov = struct.pack(">I4s", 8 + len(body), kind) + body, data.rindex(b"moov")
    for parent in b"moov trak mdia minf stbl stsd avc1".split():
        at = data.index(parent, moov) - 4
        struct.pack_into(">I", data, at, int.from_bytes(data[at : at + 4]) + len(box))
    at = data.index(b"avcC", moov) - 4
    path.write_bytes(data[:at] + box + data[at:])
    return path


@pytest.mark.parametrize("suffix", [".mov", ".mkv"])
@pytest.mark.parametrize("turns", [0, 1, 2])
@pytest.mark.parametrize("box", [(8, 4, 64, 48), (5, 3, 61, 47)])
def test_the_containers_crop_comes_before_rotation(unchanged, suffix, turns, box):
    left, top, width, height = box
    centre = 2 * left + width - 96, 2, 2 * top + height - 64, 2
    path = video("a.mov", prepare=lambda stream: stream.set_display_rotation(90 * turns))
    add_box(path, b"clap", struct.pack(">8i", width, 1, height, 1, *centre))
    with av.open("a.mov") as source, av.open(f"b{suffix}", "w") as out:
        copy = out.add_stream_from_template(source.streams[0])  # Matroska gets its own crop tags
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = copy
            out.mux(packet)
    shown = load(unchanged.write(f"b{suffix}", "f/") / "000001.png")
    assert error(shown, np.rot90(photo()[top : top + height, left : left + width], turns)) < 5


@pytest.mark.parametrize(("profile", "compatibility"), [(5, 0), (10, 0), (8, 4), (10, 1)])
def test_dolby_vision_needs_a_compatible_base_layer(unchanged, profile, compatibility):
    record = struct.pack(">BBHB19x", 1, 0, profile << 9 | 0b1101, compatibility << 4)
    path = add_box(video("a.mp4"), b"dvcC" if profile < 8 else b"dvvC", record)
    if compatibility:
        assert len(frames_of(unchanged.write(path, "b.mp4"))) == 10
    else:
        with pytest.raises(UnderpaintError, match=f"Dolby Vision profile {profile} "):
            unchanged.write(path, "b.mp4")
