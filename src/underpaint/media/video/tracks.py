"""Sound and subtitles: copied where the container takes them, else converted, else named."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream
from av.subtitles.stream import SubtitleStream

from underpaint.errors import blame
from underpaint.media.video.reading import start_of

Convert = Callable[[av.Packet | None], Iterator[av.Packet]]

TEXT = ("subrip", "ass", "ssa", "webvtt", "mov_text", "text")
MILLISECOND = Fraction(1, 1000)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Codecs:
    """What a container holds, so that the players it is meant for can play it."""

    audio: str
    subtitle: str
    copied: tuple[str, ...]
    """The codecs that need no conversion."""


def name_dropped(path: Path, streams: list[Stream]) -> None:
    for stream in streams:
        codec = f" ({stream.cctx.name})" if stream.cctx else ""
        is_cover = stream.disposition & Disposition.attached_pic
        kind = "cover picture" if is_cover else f"{stream.type} track"
        log.warning("%s: left out %s %d%s", path, kind, stream.index, codec)


def other_streams(source: InputContainer) -> list[Stream]:
    """All but the video that is painted."""
    painted = next(s for s in source.streams.video if not s.disposition & Disposition.attached_pic)
    return [stream for stream in source.streams if stream is not painted]


class Tracks:
    """Carries a video's other tracks into `output`, which is to become `path`."""

    def __init__(self, source: InputContainer, output: OutputContainer, codecs: Codecs, path: Path):
        self._output, self._start, self._name = output, start_of(source), source.name
        self._routes: dict[int, Convert] = {}
        self._ends: dict[int, tuple[int, int, int]] = {}
        output.set_chapters(source.chapters())
        for stream in other_streams(source):
            codec = stream.cctx.codec.canonical_name if stream.cctx else ""
            if stream.type == "attachment" and output.format.name == "matroska":
                output.add_stream_from_template(stream)  # the fonts of its subtitles
                continue
            if stream.type in ("audio", "subtitle") and codec in codecs.copied:
                target, convert = self._copy(stream)
            elif isinstance(stream, av.AudioStream) and codec:
                target, convert = self._recode_audio(stream, codecs.audio)
            elif isinstance(stream, SubtitleStream) and codec in TEXT:
                target, convert = self._recode_text(stream, codecs.subtitle)
            else:
                name_dropped(path, [stream])
                continue
            target.disposition = stream.disposition
            target.metadata.update(
                {k: v for k, v in stream.metadata.items() if k in ("language", "title")}
            )
            self._routes[stream.index] = convert

    def carry(self, packet: av.Packet) -> None:
        if (convert := self._routes.get(packet.stream.index)) and self._retime(packet):
            with blame(self._name.removeprefix("file:"), "a track is damaged", av.FFmpegError):
                packets = list(convert(packet))
            self._output.mux(packets)

    def flush(self) -> None:
        for convert in self._routes.values():
            self._output.mux(list(convert(None)))

    def _retime(self, packet: av.Packet) -> bool:
        """Move it as the video was moved. False for sound that an edit list had trimmed away."""
        tick, index, duration = (
            packet.time_base or MILLISECOND,
            packet.stream.index,
            packet.duration or 0,
        )
        shift, last, end = self._ends.get(index, (-round(self._start / tick), -(2**62), 0))
        time = end if packet.pts is None else packet.pts + shift
        if time < last and packet.stream.type == "audio":  # two recordings joined end to end
            shift, time = shift + end - time, end
        packet.pts = packet.dts = time = max(time, last + (packet.stream.type == "audio"))
        self._ends[index] = shift, time, time + duration
        return time + 2 * duration >= 0  # a decoder needs one packet to get going

    def _copy(self, stream: Stream) -> tuple[Stream, Convert]:
        target = self._output.add_stream_from_template(stream)

        def convert(packet: av.Packet | None) -> Iterator[av.Packet]:
            if packet is not None:
                packet.stream = target
                yield packet

        return target, convert

    def _recode_audio(self, stream: av.AudioStream, codec: str) -> tuple[Stream, Convert]:
        rates = av.Codec(codec, "w").audio_rates or ()
        rate = stream.cctx.sample_rate if stream.cctx.sample_rate in rates else 48000
        layout = {1: "mono", 6: "5.1", 8: "7.1"}.get(stream.cctx.channels, "stereo")
        target = self._output.add_stream(codec, rate, layout=layout)
        assert isinstance(target, av.AudioStream)
        target.cctx.bit_rate = 80_000 * target.cctx.channels

        def convert(packet: av.Packet | None) -> Iterator[av.Packet]:
            for sound in stream.decode(packet):
                yield from target.encode(sound)
            if packet is None:
                yield from target.encode(None)

        return target, convert

    def _recode_text(self, stream: SubtitleStream, codec: str) -> tuple[Stream, Convert]:
        target = self._output.add_stream(codec)
        assert isinstance(target, SubtitleStream)
        stream.cctx.open(strict=False)
        target.cctx.subtitle_header = stream.cctx.subtitle_header
        target.time_base = target.cctx.time_base = MILLISECOND

        def convert(packet: av.Packet | None) -> Iterator[av.Packet]:
            if packet is not None and (lines := stream.cctx.decode2(packet)):
                out = target.cctx.encode_subtitle(lines)
                out.pts, out.dts, out.duration = packet.pts, packet.dts, packet.duration
                out.stream, out.time_base = target, packet.time_base
                yield out

        return target, convert
