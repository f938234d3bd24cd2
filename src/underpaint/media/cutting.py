"""Cutting a span out of a clip, with the sound and subtitles that go with it."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from itertools import chain

lazy from av import Packet

from underpaint.errors import UnderpaintError
from underpaint.media.clips import Clip, Frame, Items, Span

# All in seconds.
ROUNDING = Fraction(1, 1000)  # of the times that files store and that people type
BRIEF = Fraction(1, 10)  # a cut this near a frame's end moves there, so the rate stays even
SKEW = 1  # by which a file may store sound later than its picture


def cut(clip: Clip, span: Span) -> Clip:
    """The frames that begin within a span, timed from 0. Spans that meet share none.

    A lasting frame, such as a slide, is split. An instant gives the frame that is on screen then.
    """
    first, before, after = _find_start(clip, span)
    if span.is_instant:
        alone = (replace(frame, time=Fraction(0)) for frame in [first])
        return replace(clip, items=alone, count=1, origin=first.time, duration=first.duration)
    ends = [end for end in (span.end, clip.duration) if end is not None]
    duration = min(ends) - first.time if ends else None
    skew = SKEW if clip.container and len(clip.container.streams) > 1 else 0

    def items() -> Items:
        with closing(clip.items):
            rest = chain([first], before, after, clip.items)
            yield from _moved(
                rest if span.end is None else _until(rest, span.end, skew), first.time
            )

    count = None if duration is None else math.ceil((duration - ROUNDING) * clip.rate)
    return replace(clip, items=items(), count=count, origin=first.time, duration=duration)


def _find_start(clip: Clip, span: Span) -> tuple[Frame, list[Packet], list[Frame]]:
    """The span's first frame, and the packets and frames that were read on the way."""
    shown: Frame | None = None
    following: list[Frame] = []
    packets: list[Packet] = []
    for item in clip.items:
        if not isinstance(item, Frame):
            if _times(item)[1] > span.start - SKEW:
                packets.append(item)
        elif shown is None or item.time <= span.start + ROUNDING:
            shown = item
        else:
            following.append(item)
            break
    assert shown is not None
    if shown.time >= span.start - ROUNDING:
        return shown, packets, following
    left = shown.time + shown.duration - span.start
    if span.is_instant and (left >= -ROUNDING or span.start <= (clip.duration or 0)):
        return shown, [], []
    if left <= 0:
        end = float(shown.time + shown.duration)
        raise UnderpaintError(f"{clip.path}: ends at {end:g} s, so start must be before that")
    if left < BRIEF and following and (span.end is None or following[0].time < span.end):
        return following[0], packets, []
    return Frame(shown.pixels, span.start, left), packets, following


def _until(items: Iterator[Frame | Packet], end: Fraction, skew: int) -> Items:
    """The items before `end`, and at least one frame. Other tracks stop where the frames do."""
    stop, is_first, late = end, True, []
    for item in _unbroken_until(items, end):
        if not isinstance(item, Frame):
            if _times(item)[1] > end:
                late.append(item)
            else:
                yield item
        elif is_first or item.time < end - ROUNDING:
            if item.time < end < item.time + item.duration - BRIEF:
                item = replace(item, duration=end - item.time)
            stop, is_first = max(end, item.time + item.duration), False
            yield item
        elif item.time >= end + skew - ROUNDING:
            break
    for packet in late:
        begins, ends = _times(packet)
        if begins < stop:
            packet.duration = round((min(ends, stop) - begins) / _tick(packet))
            yield packet


def _unbroken_until(items: Iterator[Frame | Packet], end: Fraction) -> Items:
    """The same items. A file that breaks off after `end` merely stops there."""
    is_past = False
    try:
        for item in items:
            is_past |= isinstance(item, Frame) and item.time >= end - ROUNDING
            yield item
    except UnderpaintError:
        if not is_past:
            raise


def _moved(items: Iterator[Frame | Packet], origin: Fraction) -> Items:
    """The items, timed from `origin`. Sound may begin before 0, which players leave out."""
    for item in items:
        if isinstance(item, Frame):
            yield replace(item, time=item.time - origin)
            continue
        time = (item.pts or 0) - round(origin / _tick(item))
        if time < 0 and item.stream and item.stream.type == "subtitle":
            if (left := time + (item.duration or 0)) <= 0:
                continue
            time, item.duration = 0, left
        item.pts = item.dts = time
        yield item


def _tick(packet: Packet) -> Fraction:
    tick = packet.time_base or ROUNDING
    return Fraction(tick.numerator, tick.denominator)


def _times(packet: Packet) -> tuple[Fraction, Fraction]:
    """The seconds at which a packet begins and ends."""
    begins, tick = packet.pts or 0, _tick(packet)
    return begins * tick, (begins + (packet.duration or 0)) * tick
