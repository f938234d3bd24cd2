"""Sound and subtitles: copied if the output takes them, else transcoded, else logged as lost."""

import logging
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream
from av.subtitles.stream import SubtitleStream

from underpaint.errors import blame
from underpaint.media.clips import Clip
from underpaint.media.video.clocks import MILLISECOND, start_of
from underpaint.media.video.formats import TrackCodecs
from underpaint.media.video.picture import fraction

type Convert = Callable[[av.Packet | None], Iterator[av.Packet]]  # None flushes it

TEXT = ("subrip", "ass", "ssa", "webvtt", "mov_text", "text")
RARE_AAC = ("Main", "SSR", "LTP")  # profiles that Apple's decoder does not play

log = logging.getLogger(__name__)


def name_dropped(path: Path, streams: list[Stream]) -> None:
    """Log a warning for each stream that is left out of the output `path`."""
    for stream in streams:
        codec = f" ({stream.cctx.name})" if stream.cctx else ""
        is_cover = stream.disposition & Disposition.attached_pic
        kind = "cover picture" if is_cover else f"{stream.type} track"
        log.warning("%s: left out %s %d%s", path, kind, stream.index, codec)


def other_streams(source: InputContainer) -> list[Stream]:
    """Every stream but the video that is painted."""
    painted = next(s for s in source.streams.video if not s.disposition & Disposition.attached_pic)
    return [stream for stream in source.streams if stream is not painted]


def _labels(metadata: dict[str, str]) -> dict[str, str]:
    """The language and title alone, as valid Unicode. Text that is not UTF-8 is read as Latin-1."""
    labels = {key: text for key, text in metadata.items() if key in ("language", "title")}
    for key, text in labels.items():
        data = text.encode(errors="surrogateescape")  # PyAV passes undecodable bytes on so
        if data.decode(errors="replace") != text:
            labels[key] = data.decode("latin-1")
    return labels


def _chapters(source: InputContainer, clip: Clip) -> Iterator[Any]:
    """The parts of the source's chapters that lie within the clip."""
    for chapter in source.chapters():
        tick = fraction(chapter["time_base"] or MILLISECOND)
        shift = round((max(start_of(source), Fraction(0)) + clip.origin) / tick)
        start, end = chapter["start"] - shift, chapter["end"] - shift
        last = end if clip.duration is None else round(clip.duration / tick)
        if start <= last - (clip.duration is not None) and (end > 0 or start == 0):
            chapter["start"], chapter["end"] = max(start, 0), min(end, last)
            chapter["metadata"] = _labels(chapter.get("metadata", {}))
            yield chapter


class Tracks:
    """Carries a video's other tracks into `output`, which is to become `path`."""

    def __init__(
        self, clip: Clip, output: OutputContainer, codecs: TrackCodecs, path: Path
    ) -> None:
        source = clip.container
        assert source is not None
        self._output, self._name = output, clip.path
        self._routes: dict[int, Convert] = {}
        output.set_chapters(list(_chapters(source, clip)))
        for stream in other_streams(source):
            codec = stream.cctx.codec.canonical_name if stream.cctx else ""
            if stream.type == "attachment" and output.format.name == "matroska":
                output.add_stream_from_template(stream)  # the fonts of its subtitles
                continue
            if stream.type == "data" and "timecode" in stream.metadata:
                continue  # it goes with the video track
            is_rare = codec == "aac" and stream.profile in RARE_AAC
            if stream.type in ("audio", "subtitle") and codec in codecs.copied and not is_rare:
                target, convert = self._copy(stream)
            elif isinstance(stream, av.AudioStream) and codec:
                target, convert = self._recode_audio(stream, codecs.audio)
            elif isinstance(stream, SubtitleStream) and codec in TEXT:
                target, convert = self._recode_text(stream, codecs.subtitle)
            else:
                name_dropped(path, [stream])
                continue
            target.disposition = stream.disposition
            target.metadata.update(_labels(stream.metadata))
            self._routes[stream.index] = convert

    def carry(self, packet: av.Packet) -> None:
        """Write one packet of the source, unless its track is left out."""
        # What ends before 0 was trimmed away, but a decoder needs one packet to get going.
        is_needed = (packet.pts or 0) + 2 * (packet.duration or 0) >= 0
        if is_needed and (convert := self._routes.get(packet.stream_index)):
            with blame(self._name, "a track is damaged", av.FFmpegError):
                packets = list(convert(packet))
            self._output.mux(packets)

    def flush(self) -> None:
        """Write what the encoders still hold."""
        for convert in self._routes.values():
            self._output.mux(list(convert(None)))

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
