"""Writing a clip as a video, one frame at a time."""

import logging
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import Interpolation, VideoReformatter

from underpaint.errors import blame
from underpaint.media.arrays import Pixels, flatten, size_of
from underpaint.media.atomic import atomic
from underpaint.media.clips import Clip, Frame
from underpaint.media.video.tracks import Codecs, Tracks

H264 = {"crf": "18", "preset": "superfast"}
VP9 = {"crf": "26", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Format:
    """How one kind of video file is written."""

    container: str
    encoder: str
    options: dict[str, str]
    tracks: Codecs
    fine: str | None = None
    """The pixel format for odd sizes and for frames that were pictures, whose colour is sharp.
    None where players need H.264's 4:2:0, which has no odd sizes."""


MATROSKA = tuple(
    "aac mp2 mp3 ac3 eac3 dts truehd flac alac opus vorbis "
    "pcm_u8 pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_f32le "
    "subrip ass webvtt dvd_subtitle dvb_subtitle hdmv_pgs_subtitle".split()
)
FORMATS = {
    # MP3 is legal in both, but QuickTime and iOS play it silent.
    ".mp4": Format("mp4", "libx264", H264, Codecs("aac", "mov_text", ("aac", "mov_text"))),
    ".mov": Format(
        "mov",
        "libx264",
        H264,
        Codecs("aac", "mov_text", ("aac", "alac", "ac3", "pcm_s16le", "pcm_s24le", "mov_text")),
    ),
    ".mkv": Format("matroska", "libx264", H264, Codecs("aac", "ass", MATROSKA), "yuv444p"),
    ".webm": Format(
        "webm",
        "libvpx-vp9",
        VP9,
        Codecs("libopus", "webvtt", ("opus", "vorbis", "webvtt")),
        "yuv420p",
    ),
}


def write_video(clip: Clip, path: Path) -> None:
    """Encode a clip atomically in the format of the suffix, with its sound and subtitles."""
    form = FORMATS[path.suffix.lower()]
    options = {"movflags": "+faststart"} if form.container in ("mp4", "mov") else {}
    with (
        atomic(path) as draft,
        blame(path, "cannot be written", av.FFmpegError),
        av.open(f"file:{draft}", "w", form.container, container_options=options) as output,
    ):
        encoder = Encoder(output, form, clip, path)
        tracks = clip.container and Tracks(clip, output, form.tracks, path)
        waiting = []  # the header goes out with the first packet, and needs the first frame's size
        for item in clip.items:
            if isinstance(item, Frame):
                encoder.encode(item)
            elif tracks:
                waiting.append(item)
            while tracks and waiting and encoder.has_begun:
                tracks.carry(waiting.pop(0))
        encoder.flush()
        if tracks:
            tracks.flush()


class Encoder:
    """Encodes the video track, keeping each frame's timestamp and duration."""

    def __init__(self, output: OutputContainer, form: Format, clip: Clip, path: Path) -> None:
        stream = output.add_stream(form.encoder, clip.rate, form.options)
        assert isinstance(stream, av.VideoStream)
        self._output, self._stream, self._form, self._path = output, stream, form, path
        self._tick = clip.tick
        self._colour, self._converter = clip.colour, VideoReformatter()
        self._from_pictures = clip.container is None
        self._durations: dict[int, int] = {}
        self._last, self._flattened, self.has_begun = -1, False, False
        context = stream.cctx
        stream.time_base = context.time_base = self._tick
        context.sample_aspect_ratio, context.thread_type = clip.aspect, "AUTO"
        context.colorspace, context.color_range = clip.colour.matrix, clip.colour.range
        context.color_primaries, context.color_trc = clip.colour.primaries, clip.colour.transfer

    def encode(self, frame: Frame) -> None:
        picture = self._yuv(frame.pixels)
        if not self.has_begun:
            self._stream.cctx.width, self._stream.cctx.height = picture.width, picture.height
            self._stream.cctx.pix_fmt, self.has_begun = picture.format.name, True
        picture.pts = self._last = max(round(frame.time / self._tick), self._last + 1)
        picture.time_base = self._tick
        end = round((frame.time + frame.duration) / self._tick)
        self._durations[self._last] = max(end - self._last, 1)
        self._mux(self._stream.encode(picture))

    def flush(self) -> None:
        self._mux(self._stream.encode(None))

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts or 0, 0)
            self._output.mux(packet)

    def _yuv(self, pixels: Pixels) -> av.VideoFrame:
        if pixels.shape[2] == 4 and not self._flattened:
            log.warning(
                "%s: this format has no transparency, so it was laid over black", self._path
            )
            self._flattened = True
        pixels, layout = flatten(pixels, 0), "yuv420p"
        width, height = size_of(pixels)
        if self._form.fine and (width % 2 or height % 2 or self._from_pictures):
            layout = self._form.fine
        elif width % 2 or height % 2:
            pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
            if not self.has_begun:
                note = (
                    "%s: padded to %dx%d, as players need even sides; .mkv and .webm keep odd ones"
                )
                log.warning(note, self._path, *size_of(pixels))
        rgb = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(pixels), "rgb24")
        return self._converter.reformat(
            rgb,
            format=layout,
            interpolation=Interpolation.LANCZOS | Interpolation.ACCURATE_RND,
            dst_colorspace=self._colour.matrix,
            dst_color_range=self._colour.range,
        )
