"""What the page needs to know of a photo or clip that it opens."""

from contextlib import suppress
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from typing import Any

lazy import av

from underpaint import UnderpaintError, inspect
from underpaint.media.arrays import size_of
from underpaint.media.clips import Clip, Frame
from underpaint.media.files import is_clip, open_clip
from underpaint.media.metadata import read_metadata
from underpaint.media.pictures import open_picture
from underpaint.options import DEFAULT_FPS
from underpaint.previews import frame_at
from underpaint.studio.drawing import mask_at
from underpaint.studio.shelf import Item
from underpaint.studio.views import Views
lazy from underpaint.media.video.clocks import start_of

SLACK = Fraction(1, 5)  # seconds that a whole video may lack of its stated length
MARGINS = SLACK, 1, 3  # seconds before a break; the frames next to it may not decode


def facts_of(item: Item, views: Views) -> dict[str, Any]:
    """Raises `UnderpaintError` if it cannot be read."""
    facts = {"id": item.id, "size": size_of(views.whole(item, 0)), "notes": item.notes}
    if is_clip(item.path):
        return facts | {"clip": _clip_facts(item)}
    try:
        hidden = inspect(item.path)
    except UnderpaintError as error:  # damaged, or hidden by a trained model
        hidden = None
        item.notes.append(views.shelf.explain(error))
    is_panorama = read_metadata(item.path, False).panorama_top is not None
    return facts | {"hidden": hidden and asdict(hidden), "is_panorama": is_panorama}


def mask_facts(item: Item, source: Item, views: Views) -> dict[str, Any]:
    """Raises `UnderpaintError` unless it can be a mask for `source`."""
    if moves := is_clip(item.path):
        _clip_facts(item)
        if not source.rate:
            raise UnderpaintError("a moving mask is only for a clip")
    mask_at(item, 0).resized(size_of(views.whole(source, 0)))
    return {"moves": moves}


def _clip_facts(item: Item) -> dict[str, Any]:
    animation, is_cut = None, False
    with open_clip(item.path, DEFAULT_FPS, square=False) as clip:
        item.aspect = clip.aspect
        if clip.container:
            seconds, is_doubtful = _length(clip)
            is_cut = is_doubtful and not _reaches(item.path, seconds)
        else:
            seconds = max(x.time + x.duration for x in clip.items if isinstance(x, Frame))
            with open_picture(item.path) as image:
                animation = "apng" if image.format == "PNG" else str(image.format).lower()
    if is_cut:
        ends = (seconds - margin for margin in MARGINS if margin < seconds)
        seconds = next((end for end in ends if _reaches(item.path, end)), seconds)
        item.notes.append(f"This video is cut short. Its first {seconds:.1f} s can be painted.")
    item.seconds, item.rate = float(seconds), float(clip.rate)
    return {"seconds": item.seconds, "rate": item.rate, "animation": animation, "is_cut": is_cut}


def _length(clip: Clip) -> tuple[Fraction, bool]:
    """The seconds that a video's packets fill, and whether it seems to be cut short.

    Its header will not do, as that may state no length, or one that is no longer there.
    """
    assert clip.container
    frames, end, is_broken = 0, Fraction(0), False
    with suppress(av.FFmpegError):  # a bare stream cannot seek, but has hardly been read
        clip.container.seek(0)
    try:
        for packet in clip.container.demux():
            is_shown = packet.size and not packet.is_discard  # an edit list discards some
            if is_shown and packet.stream and packet.stream.type == "video":
                frames, is_broken = frames + 1, packet.is_corrupt
                ticks = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                end = max(end, ticks * clip.tick - start_of(clip.container))
    except av.FFmpegError:
        is_broken = True
    seconds = end if end * clip.rate > 1 else max(frames, 1) / clip.rate
    return seconds, is_broken or seconds < (clip.duration or 0) - SLACK


def _reaches(path: Path, time: Fraction) -> bool:
    try:
        frame_at(path, time)
    except UnderpaintError:
        return False
    return True
