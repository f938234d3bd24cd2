"""Animated GIF, APNG, WebP and AVIF files."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from PIL import Image
lazy from PIL import GifImagePlugin

from underpaint.errors import UnderpaintError, blame
from underpaint.media.arrays import Pixels
from underpaint.media.atomic import atomic
from underpaint.media.clips import Clip, Frame, Items
from underpaint.media.decoding import MAX_PIXELS, decoding
from underpaint.media.pictures import to_pixels
from underpaint.media.profiles import srgb_profile
from underpaint.media.saving import format_for

SUFFIXES = (".gif", ".webp", ".png", ".apng", ".avif")
CLEAR = 255  # a GIF's transparent index
# In milliseconds. Browsers play a delay of 10 or less as 100, and 20 is the next that a GIF has.
IGNORED_DELAY, DEFAULT_DELAY, SHORTEST_DELAY = 10, 100, 20


def is_animation(image: Image.Image, path: Path) -> bool:
    """Whether it has several frames. The views or pages of an MPO, TIFF or HEIC do not count."""
    with decoding(path):
        return image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(
            image, "is_animated", False
        )


def read_animation(image: Image.Image, path: Path) -> Clip:
    """An open animation as a clip, timed as browsers play it."""
    with decoding(path):
        # An APNG may start with a picture that is only for viewers which cannot animate.
        numbers = range(bool(image.info.get("default_image")), getattr(image, "n_frames", 1))
    plays = image.info.get("loop", 0)
    if image.format == "GIF":  # it counts repeats, and plays once if it states none
        plays = plays + 1 if plays else int("loop" not in image.info)

    def frames() -> Items:
        time = Fraction(0)
        for number in numbers:
            with decoding(path):
                image.seek(number)
                pixels = to_pixels(image, path)
            delay = _delay(image)
            yield Frame(pixels, time, delay)
            time += delay

    return Clip(path, frames(), len(numbers), 1 / _delay(image), plays=plays)


def _delay(image: Image.Image) -> Fraction:
    """The seconds for which a browser shows the current frame."""
    stated = Fraction(image.info.get("duration") or 0).limit_denominator(1000)
    return Fraction(stated if stated > IGNORED_DELAY else DEFAULT_DELAY, 1000)


def write_animation(frames: Iterable[Frame], plays: int, path: Path) -> None:
    """Write the format of the suffix, to play `plays` times, or for ever if that is 0.

    Frames are dropped where needed so that none lasts under 20 ms; the total time is kept.
    """
    if path.suffix.lower() == ".gif":
        _write_gif(_paced(frames, 10), plays, path)
    else:
        _write_whole(_paced(frames, 1), plays, path)


def _paced(frames: Iterable[Frame], unit: int) -> Iterator[tuple[Pixels, int]]:
    """Pictures with their delays in milliseconds: multiples of `unit`, none under the shortest."""

    def rounded(seconds: Fraction) -> int:
        return unit * round(seconds * 1000 / unit)

    ready = None  # held back, to take on any remainder that is too short to be shown
    pixels, start = None, None
    for frame in frames:
        start = rounded(frame.time) if start is None else start
        # Brief frames merge into the first of them, but a lasting one is never dropped.
        if pixels is None or frame.duration * 1000 >= SHORTEST_DELAY:
            pixels = frame.pixels
        delay = rounded(frame.time + frame.duration) - start
        if delay >= SHORTEST_DELAY:
            if ready:
                yield ready
            ready, pixels, start, delay = (pixels, delay), None, start + delay, 0
    if ready:
        yield ready[0], ready[1] + delay
    elif pixels is not None:
        yield pixels, SHORTEST_DELAY


def _write_gif(frames: Iterable[tuple[Pixels, int]], plays: int, path: Path) -> None:
    """Stream the frames to the file, each whole and with a palette of its own."""
    loop = {} if plays == 1 else {"loop": min(max(plays - 1, 0), 65535)}
    with atomic(path) as draft, draft.open("wb") as file:
        for number, (pixels, delay) in enumerate(frames):
            image = _indexed(Image.fromarray(pixels[..., :3]))
            image.putpalette(((image.getpalette() or []) + [0] * 768)[:768])
            if pixels.shape[2] == 4:
                image.paste(CLEAR, mask=Image.fromarray(pixels[..., 3] < 128))
            if number == 0:
                file.writelines(
                    GifImagePlugin.getheader(image.copy(), info=loop | {"duration": 1})[0]
                )
            options: dict[str, Any] = {
                "transparency": CLEAR,
                "disposal": 2,
                "include_color_table": True,
            }
            file.writelines(GifImagePlugin.getdata(image, duration=min(delay, 655_350), **options))
        file.write(b";")


def _indexed(image: Image.Image) -> Image.Image:
    """Quantise to 255 colours. If there are more, a sample gives the palette, for speed."""
    if image.getcolors(CLEAR):
        return image.quantize(CLEAR)
    sample = image.resize((128, 128), Image.Resampling.NEAREST)
    return image.quantize(palette=sample.quantize(CLEAR), dither=Image.Dither.NONE)


def _write_whole(frames: Iterable[tuple[Pixels, int]], plays: int, path: Path) -> None:
    """Write APNG, WebP or AVIF. Pillow needs every frame in memory, so their area is limited."""
    images, delays = [], []
    for pixels, delay in frames:
        images.append(Image.fromarray(pixels))
        delays.append(delay)
        if len(images) * images[0].width * images[0].height > MAX_PIXELS:
            raise UnderpaintError(
                f"{path}: this format takes {MAX_PIXELS // 10**6} megapixels over all frames; "
                "write a .gif or a video"
            )
    if any(image.mode == "RGBA" for image in images):
        images = [image.convert("RGBA") for image in images]
    options: dict[str, Any] = format_for(path) | {
        "duration": delays,
        "loop": plays,
        "icc_profile": srgb_profile(),
        "background": (0, 0, 0, 0),
    }
    with atomic(path) as draft, blame(path, "cannot be written", ValueError, RuntimeError):
        images[0].save(draft, save_all=True, append_images=images[1:], **options)
