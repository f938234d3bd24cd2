"""Small pictures and videos, made as the tests need them."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageFilter

EXAMPLES = Path(__file__).parent.parent / "examples"
MODELS = EXAMPLES.with_name("models")
PAINTING = EXAMPLES / "starry_night.jpg"
VERSION_1 = Path(__file__).parent / "data" / "starry_night.v1.style"  # saved by Underpaint 0.3


def photo(width=96, height=64, name="coffee"):
    with Image.open(EXAMPLES / f"{name}.jpg") as image:
        return np.array(image.resize((width, height), Image.Resampling.LANCZOS))


def save(pixels, name, **options):
    Image.fromarray(pixels).save(name, **options)
    return Path(name)


def load(path):
    with Image.open(path) as image:
        return np.array(image)


def error(a, b):
    assert np.shape(a) == np.shape(b)
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


def psnr(a, b):
    return 10 * np.log10(255**2 / (np.mean((np.asarray(a, float) - b) ** 2) + 1e-9))


def strokes(pixels, radius=2):
    """The fine detail of a picture's lightness."""
    grey = Image.fromarray(np.asarray(pixels)).convert("L")
    return np.asarray(grey, float) - grey.filter(ImageFilter.GaussianBlur(radius))


def files_here():
    return sorted(str(path) for path in Path().rglob("*"))


def video(
    name,
    pictures=None,
    times=range(0, 400, 40),
    codec="libx264",
    layout="yuv420p",
    matrix=1,
    full_range=False,
    tagged=True,
    prepare=lambda stream: None,
    audio=(),
    audio_start=0,
    subtitle=False,
    options=None,
    container_options=None,
):
    """Times are in milliseconds. `audio` names a codec for each track."""
    pictures = [photo()] * len(times) if pictures is None else pictures
    with av.open(str(name), "w", container_options=container_options) as out:
        out.metadata["location"] = "+48.8577+002.2950/"
        stream = out.add_stream(codec, 25, options or {"crf": "4"})
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.pix_fmt, stream.codec_context.time_base = layout, Fraction(1, 1000)
        if tagged:
            stream.codec_context.colorspace = matrix
            stream.codec_context.color_range = 1 + full_range
        prepare(stream)
        sounds = [out.add_stream(track, 48000, layout="mono") for track in audio]
        for sound, language in zip(sounds, ("eng", "fra"), strict=False):
            sound.metadata["language"] = language
        if subtitle:
            Path("words.srt").write_text("1\n00:00:00,100 --> 00:00:00,300\nHello there\n")
            with av.open("words.srt") as words:
                packet = next(words.demux())
                packet.stream = out.add_stream_from_template(words.streams[0])
                out.mux(packet)
            Path("words.srt").unlink()
        for pixels, time in zip(pictures, times, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame = frame.reformat(
                format=layout, dst_colorspace=matrix, dst_color_range=1 + full_range
            )
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            out.mux(stream.encode(frame))
        out.mux(stream.encode(None))
        for sound in sounds:
            wave = (
                np.sin(np.arange(48 * (times[-1] - times[0] + 40), dtype=np.float32) / 20)[None] / 2
            )
            frame = av.AudioFrame.from_ndarray(wave, "flt", "mono")
            frame.rate, frame.time_base = 48000, Fraction(1, 48000)
            frame.pts = 48 * (times[0] + audio_start)
            out.mux(sound.encode(frame) + sound.encode(None))
    return Path(name)


def frames_of(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))


def rgb(frame):
    return frame.to_ndarray(format="rgb24", interpolation="BICUBIC")
