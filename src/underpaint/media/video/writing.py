"""Writing a clip as a video, one frame at a time."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import Interpolation, VideoReformatter

from underpaint.errors import UnderpaintError, blame
from underpaint.media.arrays import Pixels, flatten, size_of
from underpaint.media.atomic import atomic
from underpaint.media.clips import PIPE, Clip, Frame
from underpaint.media.video.formats import PRORES_ALPHA, Format, choose_codec, format_of
from underpaint.media.video.picture import BT601, BT709
from underpaint.media.video.timecode import advanced, timecode_of
from underpaint.media.video.tracks import Tracks

LIMITED = 1  # FFmpeg's number for the range of video levels

log = logging.getLogger(__name__)


def write_video(clip: Clip, path: Path, codec: str | None, quality: int | None) -> None:
    """Encode a clip in the format of the suffix, with its sound, subtitles and timecode."""
    form = format_of(path)
    assert form is not None
    with _opened(path, form) as output:
        encoder = Encoder(output, form, clip, path, codec, quality)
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


@contextmanager
def _opened(path: Path, form: Format) -> Iterator[OutputContainer]:
    """Standard output, or a file that appears only when it is complete."""
    if path == PIPE:
        if os.isatty(1):
            raise UnderpaintError("-: standard output is a terminal; pipe it into a program")
        lenient = {"strict": "unofficial"}  # or Matroska takes no raw video of 10 bits
        with (
            blame("standard output", "cannot be written", av.FFmpegError),
            av.open("pipe:1", "w", form.container, container_options=lenient) as output,
        ):
            yield output
        return
    options = {"movflags": "+faststart"} if form.container in ("mp4", "mov") else {}
    with (
        atomic(path) as draft,
        blame(path, "cannot be written", av.FFmpegError),
        av.open(f"file:{draft}", "w", form.container, container_options=options) as output,
    ):
        yield output


class Encoder:
    """Encodes the video track, keeping each frame's timestamp and duration."""

    def __init__(
        self,
        output: OutputContainer,
        form: Format,
        clip: Clip,
        path: Path,
        codec: str | None,
        quality: int | None,
    ) -> None:
        os.environ.setdefault("SVT_LOG", "0")  # the AV1 encoder has no other way to be quiet
        self._codec, self._quality = choose_codec(path, codec, clip.is_deep), quality
        stream = output.add_stream(self._codec.encoder, clip.rate)
        assert isinstance(stream, av.VideoStream)
        self._output, self._stream, self._form, self._path = output, stream, form, path
        self._clip, self._converter = clip, VideoReformatter()
        self._is_prores = self._codec.encoder == "prores"
        self._durations: dict[int, int] = {}
        self._last, self._flattened, self.has_begun = -1, False, False
        context, colour = stream.cctx, clip.colour
        stream.time_base = context.time_base = clip.tick
        context.sample_aspect_ratio, context.thread_type = clip.aspect, "AUTO"
        context.colorspace, context.color_range = colour.matrix, colour.range
        if self._is_prores:  # it has one range, and only one of the two numbers for BT.601
            context.colorspace = BT709 if colour.matrix == BT709 else BT601
            context.color_range = LIMITED
        context.color_primaries, context.color_trc = colour.primaries, colour.transfer
        if form.is_strict and self._codec.encoder == "libx265":
            context.codec_tag = "hvc1"  # Apple's players open no other
        if clip.container and (timecode := timecode_of(clip.container)):
            skipped = max(round((clip.origin - clip.delay) * clip.rate), 0)
            stream.metadata["timecode"] = advanced(timecode, skipped, clip.rate)

    def encode(self, frame: Frame) -> None:
        if not self.has_begun:
            self._begin(frame.pixels)
        picture, tick = self._yuv(frame.pixels), self._clip.tick
        picture.pts = self._last = max(round(frame.time / tick), self._last + 1)
        picture.time_base = tick
        end = round((frame.time + frame.duration) / tick)
        self._durations[self._last] = max(end - self._last, 1)
        self._mux(self._stream.encode(picture))

    def flush(self) -> None:
        self._mux(self._stream.encode(None))

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts or 0, 0)
            self._output.mux(packet)

    def _begin(self, first: Pixels) -> None:
        """Choose the size, the settings and the pixel format, which the first frame decides."""
        context, codec, (width, height) = self._stream.cctx, self._codec, size_of(first)
        if min(width, height) < codec.shortest:
            raise UnderpaintError(
                f"{self._path}: {context.codec.canonical_name} needs {codec.shortest} pixels "
                f"a side, not {width}x{height}; choose another codec"
            )
        context.options = codec.settings(self._quality, width * height)
        layout, is_odd = f"yuv{codec.chroma}p", width % 2 or height % 2
        if self._is_prores and first.shape[2] == 4:
            layout, context.options = "yuva444p", {"profile": PRORES_ALPHA}
        elif codec.fine and not self._form.is_strict and (is_odd or not self._clip.container):
            layout = f"yuv{codec.fine}p"  # frames that were pictures have sharp colour
        elif is_odd:
            width, height = width + width % 2, height + height % 2
            note = "%s: padded to %dx%d, as players need even sides; .mkv and .webm keep odd ones"
            log.warning(note if codec.fine else note.split(";")[0], self._path, width, height)
        is_deep = self._is_prores or (self._clip.is_deep and codec.bits > 8)
        context.width, context.height, context.pix_fmt = width, height, layout + "10le" * is_deep
        self.has_begun = True

    def _yuv(self, pixels: Pixels) -> av.VideoFrame:
        context = self._stream.cctx
        if pixels.shape[2] == 4 and not str(context.pix_fmt).startswith("yuva"):
            if not self._flattened:
                note = "%s: this format has no transparency, so it was laid over black"
                log.warning(note, self._path)
            pixels, self._flattened = flatten(pixels, 0), True
        width, height = size_of(pixels)
        if (width, height) != (context.width, context.height):
            pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        layout = {3: "rgb24", 4: "rgba", 6: "rgb48le", 8: "rgba64le"}[pixels[0, 0].nbytes]
        picture = self._converter.reformat(
            av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(pixels), layout),
            format=context.pix_fmt,
            interpolation=Interpolation.LANCZOS | Interpolation.ACCURATE_RND,
            dst_colorspace=context.colorspace,
            dst_color_range=context.color_range,
        )
        picture.colorspace = context.colorspace  # ProRes takes its tags from each frame
        picture.color_primaries, picture.color_trc = context.color_primaries, context.color_trc
        return picture
