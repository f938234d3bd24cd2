"""Animated GIF, APNG, WebP and AVIF files."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

from PIL import GifImagePlugin, Image

from underpaint.errors import UnderpaintError, blame
from underpaint.media.atomic import atomic
from underpaint.media.clips import Clip, Frame, Items
from underpaint.media.pictures import MAX_PIXELS, decoding, to_pixels
from underpaint.media.saving import format_for

SUFFIXES = (".gif", ".webp", ".png", ".apng", ".avif")
CLEAR = 255  # a GIF's transparent index
UNSTATED_DELAY = 100  # milliseconds, as browsers play it


def is_animation(image: Image.Image, path: Path) -> bool:
    """The further pictures of an MPO, TIFF or HEIC file are other views or pages, not frames."""
    with decoding(path):
        return image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(
            image, "is_animated", False
        )


def read_animation(image: Image.Image, path: Path) -> Clip:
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
            delay = Fraction(image.info.get("duration") or UNSTATED_DELAY) / 1000
            yield Frame(pixels, time, delay)
            time += delay

    rate = Fraction(1000, round(image.info.get("duration") or 0) or UNSTATED_DELAY)
    return Clip(path, frames(), len(numbers), rate, plays=plays)


def write_animation(frames: Iterable[Frame], plays: int, path: Path) -> None:
    (_write_gif if path.suffix.lower() == ".gif" else _write_whole)(frames, plays, path)


def _write_gif(frames: Iterable[Frame], plays: int, path: Path) -> None:
    """A frame at a time, each whole and with a palette of its own."""
    loop = {} if plays == 1 else {"loop": min(max(plays - 1, 0), 65535)}
    shown = 0  # hundredths of a second
    with atomic(path) as draft, draft.open("wb") as file:
        for number, frame in enumerate(frames):
            image = _indexed(Image.fromarray(frame.pixels[..., :3]))
            image.putpalette(((image.getpalette() or []) + [0] * 768)[:768])
            if frame.pixels.shape[2] == 4:
                image.paste(CLEAR, mask=Image.fromarray(frame.pixels[..., 3] < 128))
            if number == 0:
                shown = round(frame.time * 100)
                file.writelines(
                    GifImagePlugin.getheader(image.copy(), info=loop | {"duration": 1})[0]
                )
            delay = min(max(round((frame.time + frame.duration) * 100) - shown, 1), 65535)
            options: dict[str, Any] = {
                "transparency": CLEAR,
                "disposal": 2,
                "include_color_table": True,
            }
            file.writelines(GifImagePlugin.getdata(image, duration=10 * delay, **options))
            shown += delay
        file.write(b";")


def _indexed(image: Image.Image) -> Image.Image:
    """Few colours stay exact. Of many, a sample gives the palette, which is ten times as fast."""
    if image.getcolors(CLEAR):
        return image.quantize(CLEAR)
    sample = image.resize((128, 128), Image.Resampling.NEAREST)
    return image.quantize(palette=sample.quantize(CLEAR), dither=Image.Dither.NONE)


def _write_whole(frames: Iterable[Frame], plays: int, path: Path) -> None:
    """Pillow's encoders want every frame at once, hence the limit."""
    images, delays = [], []
    for frame in frames:
        images.append(Image.fromarray(frame.pixels))
        delays.append(round((frame.time + frame.duration) * 1000) - round(frame.time * 1000))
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
        "background": (0, 0, 0, 0),
    }
    with atomic(path) as draft, blame(path, "cannot be written", ValueError, RuntimeError):
        images[0].save(draft, save_all=True, append_images=images[1:], **options)
