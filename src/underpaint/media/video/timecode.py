"""SMPTE timecode: HH:MM:SS:FF, with a semicolon before the frames if it drops some numbers."""

import re
from fractions import Fraction

from av.container import InputContainer

TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.,])(\d{2,3})")


def timecode_of(container: InputContainer) -> str | None:
    """The timecode of a video's first frame, if it has one."""
    streams = (x for x in container.streams if x.type in ("video", "data"))
    for metadata in (*(stream.metadata for stream in streams), container.metadata):
        for key, text in metadata.items():
            if key.lower() == "timecode" and TIMECODE.fullmatch(text):
                return text
    return None


def advanced(timecode: str, frames: int, rate: Fraction) -> str:
    """The timecode that comes so many frames later."""
    hours, minutes, seconds, mark, frame = TIMECODE.findall(timecode)[0]
    second = max(round(rate), 1)
    # Drop-frame timecode skips the first numbers of every minute but each tenth.
    drop = 0 if mark == ":" or second % 30 else second // 15
    minute = 60 * second - drop
    total = 60 * int(hours) + int(minutes)
    number = total * minute + total // 10 * drop + int(seconds) * second + int(frame) + frames
    tens, number = divmod(number, 10 * minute + drop)
    units = max(number - drop, 0) // minute
    hours, minutes = divmod(10 * tens + units, 60)
    seconds, frame = divmod(number - units * minute, second)
    return f"{hours % 24:02d}:{minutes:02d}:{seconds:02d}{';' if drop else ':'}{frame:02d}"
