"""Reading a video as a stream: frames with their times, and the packets of its other tracks."""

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
from underpaint.media.clips import Clip, Frame, Items
from underpaint.media.video.picture import Display, fraction, to_pixels

MAX_PIXELS = 8192 * 8192
# Not playlists, which have FFmpeg open other files or the network, nor text, which it renders.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,dv,h264,hevc,ivf,yuv4mpegpipe"
ZERO = Fraction(0)
type Decoded = Iterator[av.VideoFrame | av.Packet]


def read_video(path: Path, square: bool, stack: ExitStack) -> Clip:
    """Open a video as a clip, with the packets of its sound and subtitles between the frames.

    With `square`, pixels are made square. `stack` closes the file. Raises `UnderpaintError` if
    the file cannot be shown rightly; for damage, that happens as the items are read.
    """
    with blame(path, "not a picture or video that Underpaint can read", av.FFmpegError):
        options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
        container = av.open(f"file:{path}", container_options=options)
        stack.enter_context(container)
    videos = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not videos or videos[0].cctx is None:
        raise UnderpaintError(f"{path}: holds no video that Underpaint can decode")
    stream = videos[0]
    if stream.cctx.width * stream.cctx.height > MAX_PIXELS:
        raise UnderpaintError(f"{path}: its frames are over the limit of 8192x8192 pixels")
    _check_dolby_vision(stream, path)
    stream.cctx.thread_type = "AUTO"
    decoded, early = _decode(container, stream, path), []
    for item in decoded:
        early.append(item)
        if isinstance(item, av.VideoFrame):
            break
    else:
        raise UnderpaintError(f"{path}: holds no frame that can be decoded")
    display = Display(stream, item, square)
    rate = fraction(stream.guessed_rate or stream.average_rate or 25)
    tick = fraction(stream.time_base or 1 / rate)
    count = stream.frames or round((container.duration or 0) / av.time_base * rate) or None
    items = _show(chain(early, decoded), display, Clock(start_of(container), tick, rate), path)
    return Clip(path, items, count, rate, tick, 0, display.aspect, display.colour, container)


def _check_dolby_vision(stream: av.VideoStream, path: Path) -> None:
    """Refuse Dolby Vision whose base layer is not HDR10, HLG or SDR, but Dolby's own."""
    if record := stream.cctx.coded_side_data.get("dovi_conf"):
        profile, compatibility = record[2], record[7]  # of FFmpeg's configuration record
        if profile == 5 or (profile in (10, 20) and not compatibility):
            raise UnderpaintError(
                f"{path}: Dolby Vision profile {profile} would get wrong colours; "
                "convert it to HDR10 or SDR first"
            )


def start_of(container: InputContainer) -> Fraction:
    """The second at which the first track starts. All tracks are moved back by this much."""
    return Fraction(container.start_time or 0, av.time_base)


class Clock:
    """Gives frames rising timestamps from 0, even where a file has none or restarts them."""

    def __init__(self, start: Fraction, tick: Fraction, rate: Fraction) -> None:
        self._shift, self._tick, self._usual = -round(start / tick) * tick, tick, 1 / rate
        self._last, self._next = Fraction(-1), Fraction(0)

    def read(self, frame: av.VideoFrame) -> tuple[Fraction, Fraction]:
        """The frame's time and the duration that it claims."""
        time = (
            self._next
            if frame.pts is None
            else max(frame.pts * self._tick + self._shift, -self._tick)
        )
        if time < self._last - self._usual:
            self._shift += self._next - time
            time = self._next
        time = max(time, self._last + self._tick, Fraction(0))
        duration = (frame.duration or 0) * self._tick or self._usual
        self._last, self._next = time, time + duration
        return time, duration


def _decode(container: InputContainer, stream: av.VideoStream, path: Path) -> Decoded:
    """Decoded frames, and packets of sound and subtitles. Raises if the file ends early."""
    end = longest = ZERO
    corrupt, last = False, None
    with blame(path, "damaged or cut short", av.FFmpegError):
        for packet in container.demux():
            if packet.size:
                corrupt = packet.is_corrupt
                time = packet.dts if packet.pts is None else packet.pts
                end = max(end, ((time or 0) + (packet.duration or 0)) * (packet.time_base or ZERO))
            # Theora marks a repeated frame by an empty packet, which would end the decoder.
            if packet.stream is stream and (packet.size or packet.dts is None):
                # A broadcast may be recorded from mid-picture; players wait for a whole one.
                with suppress(av.InvalidDataError) if last is None else nullcontext():
                    for frame in stream.decode(packet):
                        if container.format.name == "avi":  # it stores no times of showing
                            frame.pts = frame.dts
                        now = (frame.pts or 0) * (stream.time_base or ZERO)
                        longest, last = max(longest, now - (now if last is None else last)), now
                        yield frame
            elif packet.size and packet.stream and packet.stream.type in ("audio", "subtitle"):
                yield packet
    # A file that is cut short often just ends, so compare with the length that it states.
    slack = max(0.2, 2 * float(longest or 1 / (stream.average_rate or 1)))
    if corrupt or end < (container.duration or 0) / av.time_base - slack:
        raise UnderpaintError(f"{path}: breaks off after {float(end - start_of(container)):.1f} s")


def _show(decoded: Decoded, display: Display, clock: Clock, path: Path) -> Items:
    """The same items, with each decoded frame converted to a timed `Frame`."""
    times: deque[tuple[Fraction, Fraction]] = deque()

    def pictures() -> Decoded:
        with blame(path, "cannot be converted to RGB", av.FFmpegError):
            for item in decoded:
                if isinstance(item, av.VideoFrame):
                    times.append(clock.read(item))
                    yield from display.show(item)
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
