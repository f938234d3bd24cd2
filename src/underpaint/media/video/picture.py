"""From a decoded frame to the RGB picture that a player shows, by FFmpeg's filters."""

import struct
from collections.abc import Iterator
from fractions import Fraction

import av
import numpy as np
from av.filter import Graph
from av.sidedata.sidedata import Type
from PIL import Image

from underpaint.media.arrays import Pixels
from underpaint.media.clips import ColourTags
from underpaint.media.pictures import read_picture
from underpaint.media.profiles import HLG, PQ, profile_for

Filter = tuple[str, str]

BT709, UNSPECIFIED, BT601 = 1, 2, 6
MATRICES = (BT709, 5, BT601)  # those that every player and encoder knows
# By the signs of the display matrix's a, b, c and d.
TURNS: dict[tuple[int, ...], list[Filter]] = {
    (-1, 0, 0, 1): [("hflip", "")],
    (1, 0, 0, -1): [("vflip", "")],
    (-1, 0, 0, -1): [("hflip", ""), ("vflip", "")],
    (0, 1, -1, 0): [("transpose", "clock")],
    (0, -1, 1, 0): [("transpose", "cclock")],
    (0, 1, 1, 0): [("transpose", "cclock_flip")],
    (0, -1, -1, 0): [("transpose", "clock_flip")],
}


def _matrix(frame: av.VideoFrame) -> int:
    """Players take untagged video for BT.709 if it is HD; FFmpeg would always assume BT.601."""
    if frame.colorspace != UNSPECIFIED:
        return frame.colorspace
    if frame.color_trc in (PQ, HLG):
        return 9
    is_hd = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    return BT709 if is_hd and not frame.format.name.startswith("yuvj") else BT601


def _profile(frame: av.VideoFrame) -> bytes | None:
    """HDR and wide colour go the way of pictures: FFmpeg's tone mapping takes seconds to start."""
    return profile_for(frame.color_primaries, frame.color_trc)


def to_pixels(frame: av.VideoFrame) -> Pixels:
    """Of a frame that `Display` has shown."""
    pixels = np.asarray(frame.to_ndarray(), np.uint8)
    if not (profile := _profile(frame)):
        return read_picture(pixels)
    image = Image.fromarray(pixels)
    image.info["icc_profile"] = profile
    return read_picture(image)


def _turn(frame: av.VideoFrame) -> list[Filter]:
    matrix = frame.side_data.get(Type.DISPLAYMATRIX)
    if matrix is None:
        return []
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    largest = max(map(abs, (a, b, c, d))) or 1
    return TURNS.get(tuple(round(x / largest) for x in (a, b, c, d)), [])


class Display:
    """Upright, progressive RGB frames, all of the first one's size."""

    def __init__(self, first: av.VideoFrame, aspect: Fraction, square: bool) -> None:
        """With `square`, frames are stretched so that their pixels are."""
        self._turn = _turn(first)
        self._size = round(first.width * aspect) if square else first.width, first.height
        turned = any(name == "transpose" for name, _ in self._turn)
        self.aspect = Fraction(1) if square else 1 / aspect if turned else aspect
        self.colour = ColourTags()
        if not _profile(first) and not first.format.is_rgb and _matrix(first) in MATRICES:
            tags = first.color_primaries, first.color_trc
            primaries, transfer = (BT709 if tag in (0, UNSPECIFIED) else tag for tag in tags)
            self.colour = ColourTags(_matrix(first), first.color_range or 1, primaries, transfer)
        self._graph: Graph | None = None
        self._kind: tuple[object, ...] = ()
        self._interlaced = False

    def show(self, frame: av.VideoFrame) -> Iterator[av.VideoFrame]:
        """Deinterlacing holds a frame back, so this may yield none, or two."""
        if not frame.format.is_rgb:
            frame.colorspace = _matrix(frame)
        self._interlaced |= frame.interlaced_frame
        kind = frame.width, frame.height, frame.format.name, frame.colorspace, self._interlaced
        if self._graph is None or kind != self._kind:
            yield from self.flush()
            self._graph, self._kind = self._build(frame), kind
        self._graph.push(frame)
        yield from self._drain()

    def flush(self) -> Iterator[av.VideoFrame]:
        if self._graph is not None:
            self._graph.push(None)
            yield from self._drain()

    def _drain(self) -> Iterator[av.VideoFrame]:
        while self._graph is not None:
            try:
                yield self._graph.vpull()
            except av.BlockingIOError, av.EOFError:
                return

    def _build(self, frame: av.VideoFrame) -> Graph:
        scale = "{}:{}:flags=bilinear+accurate_rnd+full_chroma_int".format(*self._size)
        has_alpha = any(component.is_alpha for component in frame.format.components)
        filters = [("bwdif", "mode=send_frame:deint=interlaced")] if self._interlaced else []
        # By way of planes, FFmpeg gives the same values in half the time.
        layouts = ("gbrap", "rgba") if has_alpha else ("gbrp", "rgb24")
        filters += [("scale", scale), *(("format", name) for name in layouts), *self._turn]
        graph = Graph()
        source = graph.add(
            "buffer",
            video_size=f"{frame.width}x{frame.height}",
            pix_fmt=frame.format.name,
            time_base=str(frame.time_base),
            colorspace=str(frame.colorspace),
            range=str(frame.color_range),
        )
        nodes = [graph.add(name, options or None) for name, options in filters]
        graph.link_nodes(source, *nodes, graph.add("buffersink")).configure()
        return graph
