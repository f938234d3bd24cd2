"""Times that rise from 0 for all tracks together, even where a file has none or restarts them."""

from fractions import Fraction

import av
from av.container import InputContainer

from underpaint.media.video.picture import fraction

MILLISECOND = Fraction(1, 1000)


def start_of(container: InputContainer) -> Fraction:
    """The second at which the first track starts. All tracks are moved back by this much."""
    return Fraction(container.start_time or 0, av.time_base)


def duration_of(container: InputContainer) -> Fraction | None:
    """The seconds that a file says it lasts."""
    stated = Fraction(container.duration or 0, av.time_base)
    if container.format.name.startswith("matroska"):  # it states when it ends
        stated -= max(start_of(container), Fraction(0))
    return stated if stated > 0 else None


class Clock:
    """Times the frames of the video track, and the packets of the others."""

    def __init__(self, start: Fraction, tick: Fraction, rate: Fraction) -> None:
        self._shift, self._tick, self._usual = -round(start / tick) * tick, tick, 1 / rate
        self._last, self._next, self._start = Fraction(-1), Fraction(0), start
        self._tracks: dict[int, tuple[int, int, int]] = {}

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

    def retime(self, packet: av.Packet) -> av.Packet:
        """Move a packet of sound or subtitles as the frames are moved."""
        tick, index = fraction(packet.time_base or MILLISECOND), packet.stream_index
        is_sound = bool(packet.stream and packet.stream.type == "audio")
        shift, last, end = self._tracks.get(index, (-round(self._start / tick), -(2**62), 0))
        time = end if packet.pts is None else packet.pts + shift
        if time < last and is_sound:  # two recordings joined end to end
            shift, time = shift + end - time, end
        packet.pts = packet.dts = time = max(time, last + is_sound)
        self._tracks[index] = shift, time, time + (packet.duration or 0)
        return packet
