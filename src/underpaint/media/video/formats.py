"""The containers and codecs that are written, and the settings of their encoders."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from underpaint.errors import UnderpaintError
from underpaint.media.clips import PIPE

DEFAULT_QUALITY = 70
SMALL = 320 * 240  # pixels
PRORES_STEPS = 25, 50, 70  # the qualities at which Proxy gives way to LT, 422 and 422 HQ
PRORES_ALPHA = "4"  # the profile 4444


@dataclass(frozen=True)
class Codec:
    """How the picture is encoded."""

    encoder: str
    options: dict[str, str]
    factors: tuple[int, int, int] | None = None
    """Its rate factors (CRF) for the lowest quality, the default and the highest."""
    bits: int = 10
    """The most that it is written with."""
    chroma: str = "420"
    fine: str | None = None
    """The chroma for odd sizes and sharp colour, in containers whose players take any.
    None if the encoder needs even sides."""
    shortest: int = 1
    """The least side, in pixels. On smaller frames these encoders fail, or even crash."""

    def settings(self, quality: int | None, area: int) -> dict[str, Any]:
        """The encoder's options for a quality from 1 to 100, and frames of so many pixels.

        `SMALL` frames are watched enlarged and cost few bytes, so they get a finer rate factor.
        """
        quality = quality or DEFAULT_QUALITY
        if self.encoder == "prores":
            return {"profile": str(sum(quality >= step for step in PRORES_STEPS))}
        if self.factors is None:
            return self.options
        factor = np.interp(quality, (1, DEFAULT_QUALITY, 100), self.factors)
        factor = max(factor - 2 * math.log2(max(SMALL / area, 1)), factor / 2)
        return self.options | {"crf": str(round(factor))}


# At the default quality, each scores a VMAF of about 95 on brushwork; see docs/video.md.
CODECS = {
    # The macroblock tree saves bytes at no cost in time. Few players decode 10-bit H.264.
    "h264": Codec(
        "libx264",
        {"preset": "superfast", "x264-params": "mbtree=1:rc-lookahead=10"},
        (45, 21, 6),
        bits=8,
        fine="444",
    ),
    "hevc": Codec(
        "libx265",
        {"preset": "superfast", "x265-params": "log-level=none"},
        (47, 23, 8),
        fine="444",
        shortest=64,
    ),
    "av1": Codec("libsvtav1", {"preset": "10"}, (63, 33, 6), shortest=64),
    "vp9": Codec(
        "libvpx-vp9",
        {"b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"},
        (63, 33, 6),
        bits=8,
        fine="420",
    ),
    "prores": Codec("prores", {}, chroma="422"),
    "raw": Codec("rawvideo", {}, fine="444"),
}


@dataclass(frozen=True)
class TrackCodecs:
    """The encoders for a container's sound and subtitles, chosen so that its players play them."""

    audio: str
    subtitle: str
    copied: tuple[str, ...]
    """The codecs that need no conversion."""


@dataclass(frozen=True)
class Format:
    """One kind of video file."""

    container: str
    codecs: tuple[str, ...]
    """The names of those that it takes, the default first."""
    tracks: TrackCodecs
    is_strict: bool = False
    """Whether its players need subsampled chroma, which has no odd sizes."""


MATROSKA = TrackCodecs(
    "aac",
    "ass",
    tuple(
        "aac mp2 mp3 ac3 eac3 dts truehd flac alac opus vorbis "
        "pcm_u8 pcm_s16le pcm_s16be pcm_s24le pcm_s24be pcm_s32le pcm_f32le "
        "subrip ass webvtt dvd_subtitle dvb_subtitle hdmv_pgs_subtitle".split()
    ),
)
# MP3 is legal in these two, but QuickTime and iOS play it silent.
MP4 = TrackCodecs("aac", "mov_text", ("aac", "mov_text"))
MOV = TrackCodecs("aac", "mov_text", (*MP4.copied, "alac", "ac3", "pcm_s16le", "pcm_s24le"))
WEBM = TrackCodecs("libopus", "webvtt", ("opus", "vorbis", "webvtt"))
ANY = "h264", "hevc", "av1", "vp9", "prores"
FORMATS = {
    ".mp4": Format("mp4", ("h264", "hevc", "av1"), MP4, is_strict=True),
    ".mov": Format("mov", ("h264", "hevc", "prores"), MOV, is_strict=True),
    ".mkv": Format("matroska", ANY, MATROSKA),
    ".webm": Format("webm", ("vp9", "av1"), WEBM),
}
PIPED = Format("matroska", ("raw", *ANY), MATROSKA)


def format_of(path: Path) -> Format | None:
    """The kind of video that an output's name asks for, if any."""
    return PIPED if path == PIPE else FORMATS.get(path.suffix.lower())


def choose_codec(path: Path, name: str | None, is_deep: bool) -> Codec:
    """The named codec, or the default for this video output, where HEVC stands in for 10 bits."""
    form = format_of(path)
    assert form is not None
    if name is None:
        name = "hevc" if is_deep and form.codecs[0] == "h264" else form.codecs[0]
    if name not in form.codecs:
        suited = " or ".join(suffix for suffix, x in FORMATS.items() if name in x.codecs)
        raise UnderpaintError(f"{path}: cannot hold the codec {name}; write it as {suited}")
    return CODECS[name]
