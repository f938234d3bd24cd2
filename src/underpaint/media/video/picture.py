"""From a decoded frame to the RGB picture that a player shows, by FFmpeg's filters."""

import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.filter import Graph
from av.rational import AVRational
from av.sidedata.sidedata import Type
from PIL import Image

from underpaint.media.arrays import Pixels
from underpaint.media.clips import ColourTags
from underpaint.media.pictures import read_picture
from underpaint.media.profiles import HLG, PQ, deep_to_srgb, profile_for

type Filter = tuple[str, str]  # a name and its options

BT709, UNSPECIFIED, BT601 = 1, 2, 6
MATRICES = (BT709, 5, BT601)  # those that every player and encoder knows
OPAQUE = 0xFFC0  # and above, in 16 bits: the highest of 10 bits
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


def fraction(ratio: AVRational | Fraction | int) -> Fraction:
    """One of PyAV's ratios as Python's own."""
    return Fraction(ratio.numerator, ratio.denominator)


def _matrix(frame: av.VideoFrame) -> int:
    """The YUV matrix. Players take untagged HD for BT.709; FFmpeg would always assume BT.601."""
    if frame.colorspace != UNSPECIFIED:
        return frame.colorspace
    if frame.color_trc in (PQ, HLG):
        return 9
    is_hd = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    return BT709 if is_hd and not frame.format.name.startswith("yuvj") else BT601


def _profile(frame: av.VideoFrame) -> bytes | None:
    """An ICC profile for HDR or wide colour. FFmpeg's own tone mapping takes seconds to start."""
    return profile_for(frame.color_primaries, frame.color_trc)


def bits_of(frame: av.VideoFrame) -> int:
    """The depth of its channels, and at least 8."""
    return max(8, *(component.bits for component in frame.format.components))


def to_pixels(frame: av.VideoFrame) -> Pixels:
    """A frame from `Display.show` as sRGB pixels: (H, W, 3), or (H, W, 4) if transparent."""
    pixels: Any = frame.to_ndarray()
    if pixels.dtype == np.uint16:
        rgb = deep_to_srgb(np.ascontiguousarray(pixels[..., :3]), _profile(frame), "the video")
        alpha = pixels[..., 3:]
        return np.dstack([rgb * (alpha > 0), alpha]) if (alpha < OPAQUE).any() else rgb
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


def _margins(stream: av.VideoStream, first: av.VideoFrame) -> tuple[int, int, int, int]:
    """The pixels that the container hides at the top, bottom, left and right, before rotation.

    They come from QuickTime's clean aperture or Matroska's pixel crop. Decoders apply neither.
    """
    data = stream.cctx.coded_side_data.get("frame_cropping", bytes(16))
    top, bottom, left, right = struct.unpack_from("<4I", data)
    is_valid = top + bottom < first.height and left + right < first.width
    return (top, bottom, left, right) if is_valid else (0, 0, 0, 0)


class Display:
    """Turns decoded frames into cropped, upright, progressive RGB, all of the first one's size."""

    def __init__(
        self, stream: av.VideoStream, first: av.VideoFrame, square: bool, deep: bool
    ) -> None:
        """With `square`, pixels are made square. With `deep`, more than 8 bits become 16."""
        self.is_deep = deep and bits_of(first) > 8
        aspect = fraction(stream.sample_aspect_ratio or 1)
        top, bottom, left, right = _margins(stream, first)
        width, height = first.width - left - right, first.height - top - bottom
        self._size = max(round(width * aspect), 1) if square else width, height
        self._turn = _turn(first)
        self._crop: list[Filter] = []
        if top or bottom or left or right:  # in shares, as the size may change midway
            across, down = f"iw/{first.width}", f"ih/{first.height}"
            lengths = (width, across), (height, down), (left, across), (top, down)
            box = ":".join(f"round({pixels}*{unit})" for pixels, unit in lengths)
            self._crop = [("crop", f"{box}:exact=1")]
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
        """Convert one frame. Deinterlacing holds a frame back, so this may yield none, or two."""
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
        """Yield any frame that is still held back."""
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
        if self.is_deep:
            layouts = ("gbrap16le", "rgba64le") if has_alpha else ("gbrp16le", "rgb48le")
        filters += [
            *self._crop,
            ("scale", scale),
            *(("format", name) for name in layouts),
            *self._turn,
        ]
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
