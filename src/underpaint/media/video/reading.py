"""Reading a video as a stream: frames with their times, and the packets of its other tracks."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from underpaint.errors import UnderpaintError, blame
from underpaint.media.clips import PIPE, Clip, Frame, Items, Span
from underpaint.media.video.clocks import Clock, duration_of, start_of
from underpaint.media.video.picture import Display, bits_of, fraction, to_pixels

MAX_PIXELS = 8192 * 8192
# Not playlists, which have FFmpeg open other files or the network, nor text, which it renders.
CONTAINERS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,dv,h264,hevc,ivf,nut,yuv4mpegpipe"
)
INDEXED = ("mov", "matroska", "avi", "mxf")  # in the others, times may restart midway
# Seconds that are read before a span: for reordered frames, and for subtitles that are still shown.
LEAD, SUBTITLE_LEAD = Fraction(1, 2), 10
PIPE_ADVICE = "FFmpeg writes one with -f matroska or -f nut"
ZERO = Fraction(0)
type Decoded = Iterator[av.VideoFrame | av.Packet]
type Timed = tuple[av.VideoFrame, tuple[Fraction, Fraction]]  # with its time and duration


def read_video(path: Path, square: bool, span: Span, deep: bool, stack: ExitStack) -> Clip:
    """Open a video as a clip, with the packets of its sound and subtitles between the frames.

    `square` and `deep` are as for `Display`. Frames well before `span` may be left out. `stack`
    closes the file. Raises `UnderpaintError` if the file cannot be shown rightly; for damage, that
    happens as the items are read.
    """
    container = stack.enter_context(_open(path))
    stream = _video_stream(container, path)
    stream.cctx.thread_type = "AUTO"
    _seek(container, stream, span, path)
    first, decoded = _peek(_decode(container, stream, path), path)
    display = Display(stream, first, square, deep)
    rate = fraction(stream.guessed_rate or stream.average_rate or 25)
    tick = fraction(stream.time_base or 1 / rate)
    duration = duration_of(container)
    count = stream.frames or round((duration or 0) * rate) or None
    clock = Clock(start_of(container), tick, rate)
    items = _show(_timed(decoded, clock, span.start), display, path)
    return Clip(
        path,
        items,
        count,
        rate,
        tick,
        aspect=display.aspect,
        colour=display.colour,
        container=container,
        duration=duration,
        delay=max((stream.start_time or 0) * tick - start_of(container), ZERO),
        bits=bits_of(first),
        is_deep=display.is_deep,
    )


def _open(path: Path) -> InputContainer:
    protocol, name, problem = "file", str(path), "not a picture or video that Underpaint can read"
    if path == PIPE:
        if os.isatty(0):
            raise UnderpaintError("-: standard input is a terminal; pipe a video into it")
        protocol, name, problem = "fd", "", f"not a video that can be streamed; {PIPE_ADVICE}"
    with blame(path, problem, av.FFmpegError):
        options = {"format_whitelist": CONTAINERS, "protocol_whitelist": protocol}
        return av.open(f"{protocol}:{name}", container_options=options)


def _video_stream(container: InputContainer, path: Path) -> av.VideoStream:
    videos = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not videos or videos[0].cctx is None:
        raise UnderpaintError(f"{path}: holds no video that Underpaint can decode")
    stream = videos[0]
    if stream.cctx.width * stream.cctx.height > MAX_PIXELS:
        raise UnderpaintError(f"{path}: its frames are over the limit of 8192x8192 pixels")
    _check_dolby_vision(stream, path)
    return stream


def _seek(container: InputContainer, stream: av.VideoStream, span: Span, path: Path) -> None:
    """Go to a keyframe before the span, if the file has an index."""
    has_subtitles = container.streams.subtitles and not span.is_instant
    time = min(span.start, duration_of(container) or 0) - (SUBTITLE_LEAD if has_subtitles else LEAD)
    is_indexed = path != PIPE and container.format.name.startswith(INDEXED)
    if time > 0 and stream.time_base and is_indexed:
        with blame(path, "damaged or cut short", av.FFmpegError):
            ticks = (time + start_of(container)) / fraction(stream.time_base)
            container.seek(int(ticks), stream=stream)


def _check_dolby_vision(stream: av.VideoStream, path: Path) -> None:
    """Refuse Dolby Vision whose base layer is not HDR10, HLG or SDR, but Dolby's own."""
    if record := stream.cctx.coded_side_data.get("dovi_conf"):
        profile, compatibility = record[2], record[7]  # of FFmpeg's configuration record
        if profile == 5 or (profile in (10, 20) and not compatibility):
            raise UnderpaintError(
                f"{path}: Dolby Vision profile {profile} would get wrong colours; "
                "convert it to HDR10 or SDR first"
            )


def _decoder(stream: av.VideoStream) -> av.VideoCodecContext:
    """The stream's own, unless it is VP8 or VP9 with transparency, which only libvpx reads."""
    name = {"vp8": "libvpx", "vp9": "libvpx-vp9"}.get(stream.cctx.name)
    if not name or ("alpha_mode", "1") not in ((k.lower(), v) for k, v in stream.metadata.items()):
        return stream.cctx
    decoder = av.CodecContext.create(name, "r")
    assert isinstance(decoder, av.VideoCodecContext)
    return decoder


def _decode(container: InputContainer, stream: av.VideoStream, path: Path) -> Decoded:
    """Decoded frames, and packets of sound and subtitles. Raises if the file ends early."""
    end = longest = ZERO
    corrupt, last, decoder = False, None, _decoder(stream)
    hint = f", or not made for streaming; {PIPE_ADVICE}" * (path == PIPE)
    with blame(path, f"damaged or cut short{hint}", av.FFmpegError):
        for packet in container.demux():
            if packet.size:
                corrupt = packet.is_corrupt
                time = packet.dts if packet.pts is None else packet.pts
                end = max(end, ((time or 0) + (packet.duration or 0)) * (packet.time_base or ZERO))
            # Theora marks a repeated frame by an empty packet, which would end the decoder.
            if packet.stream is stream and (packet.size or packet.dts is None):
                # A broadcast may be recorded from mid-picture; players wait for a whole one.
                with suppress(av.InvalidDataError) if last is None else nullcontext():
                    for frame in decoder.decode(packet):
                        if container.format.name == "avi":  # it stores no times of showing
                            frame.pts = frame.dts
                        now = (frame.pts or 0) * (stream.time_base or ZERO)
                        longest, last = max(longest, now - (now if last is None else last)), now
                        yield frame
            elif packet.size and packet.stream and packet.stream.type in ("audio", "subtitle"):
                yield packet
    # A file that is cut short often just ends, so compare with the length that it states.
    slack = max(0.2, 2 * float(longest or 1 / (stream.average_rate or 1)))
    stated = 0 if path == PIPE else (container.duration or 0) / av.time_base  # a pipe's is a guess
    if corrupt or end < stated - slack:
        raise UnderpaintError(f"{path}: breaks off after {float(end - start_of(container)):.1f} s")


def _peek(decoded: Decoded, path: Path) -> tuple[av.VideoFrame, Decoded]:
    """The first frame, and all the items again."""
    early = []
    for item in decoded:
        early.append(item)
        if isinstance(item, av.VideoFrame):
            return item, chain(early, decoded)
    advice = f"; {PIPE_ADVICE}" * (path == PIPE)
    raise UnderpaintError(f"{path}: holds no frame that can be decoded{advice}")


def _timed(decoded: Decoded, clock: Clock, start: Fraction) -> Iterator[Timed | av.Packet]:
    """The items on one clock. Of the frames up to `start`, only the last two are passed on."""
    early: deque[Timed] = deque(maxlen=2)  # deinterlacing looks at the frame before
    for item in decoded:
        if not isinstance(item, av.VideoFrame):
            yield clock.retime(item)
        elif (times := clock.read(item))[0] <= start:
            early.append((item, times))
        else:
            yield from (*early, (item, times))
            early.clear()
    yield from early


def _show(timed: Iterator[Timed | av.Packet], display: Display, path: Path) -> Items:
    """The same items, with each decoded frame converted to a `Frame`."""
    times: deque[tuple[Fraction, Fraction]] = deque()

    def pictures() -> Decoded:
        with blame(path, "cannot be converted to RGB", av.FFmpegError):
            for item in timed:
                if isinstance(item, tuple):
                    times.append(item[1])
                    yield from display.show(item[0])
                else:
                    yield item
            yield from display.flush()

    held = None  # a frame lasts until the next, whatever it claims
    for item in pictures():
        if not isinstance(item, av.VideoFrame):
            yield item
            continue
        frame = Frame(to_pixels(item), *times.popleft())
        if held:
            yield Frame(held.pixels, held.time, frame.time - held.time)
        held = frame
    if held:
        yield held
