"""A style: made from a picture, saved to a file, or shipped under a name."""

import functools
import io
import json
import math
import os
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image

from underpaint.errors import UnderpaintError, blame
from underpaint.media import cube, folders, pictures
from underpaint.media.alpha import split_alpha
from underpaint.media.arrays import Pixels, resize, scaled, size_of, to_array
from underpaint.media.atomic import atomic
from underpaint.media.decoding import DAMAGE, decoding
from underpaint.media.masks import Mask
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.models.model import Model, Vector, load_model
from underpaint.style.framing import unframed
lazy from underpaint.watermark.wiping import wipe

FORMAT = 2
SUFFIX = ".style"
SHIPPED = Path(__file__).parent / "shipped"
KEPT_SIDE = 1200  # a larger picture is kept at this area
SIDE = 512  # and measured at this one, so that a scan's size does not change its style
MAX_BYTES = 16_000_000
MAX_STATISTICS = 62_500  # that are saved; a model that takes more measures the picture each time
PLAIN = 8  # levels between the lightest and the darkest of a picture of one colour


@dataclass(frozen=True, eq=False)
class Style:
    """A picture to paint like. One that was saved at format 1 has only its statistics.

    One from a .cube file has only its `table`.
    """

    jpeg: bytes | None = field(repr=False)
    """The picture, without metadata, a hidden photo, a frame, or anything outside its mask."""
    mask: Pixels | None = field(default=None, repr=False)
    """uint8 (H, W) of the picture's size: how much each pixel counts. None is all in full."""
    about: str = ""
    _statistics: dict[str, Vector] = field(default_factory=dict, repr=False)
    """By the name of the style encoder that gave them."""
    _sample: tuple[Pixels, Pixels] | None = field(default=None, repr=False)
    """The pixels and weight to measure, as they were before compression."""
    table: cube.Table | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        style: Source | Style,
        model: Model | str | os.PathLike[str] | None = None,
        mask: Source | None = None,
    ) -> Style:
        """From a picture, or its part under a `mask`; a saved style; or a shipped one's name.

        Any model can use it. Given a `model`, that one's statistics are taken now, and saved.
        """
        if (found := cls.saved(style)) is None:
            assert not isinstance(style, Style)
            found = cls._of_picture(wipe(read_picture(style)), mask, name_of(style, "the style"))
        elif mask is not None:
            if found.picture is None:
                raise UnderpaintError("a style's mask needs its picture, which this one lacks")
            layers = [found.picture] if found.mask is None else [found.picture, found.mask]
            found = cls._of_picture(np.dstack(layers), mask, "the style")
        if model is not None:
            found.statistics(load_model(model))
        return found

    @classmethod
    def saved(cls, style: Source | Style) -> Style | None:
        """The style that this is, or whose file or shipped name it is. None for a picture."""
        if isinstance(style, Style):
            return style
        if isinstance(style, str | os.PathLike):
            path = Path(style)
            if not path.is_file() and str(style) in names():
                return _shipped(str(style))
            if path.suffix.lower() == SUFFIX:
                return cls._read(path)
            if is_lut(path):
                return cls(None, table=cube.read_cube(path))
            if not path.suffix and not path.exists():
                raise UnderpaintError(f"{style}: no such file, and not one of {', '.join(names())}")
        return None

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name != "picture"}

    @functools.cached_property
    def picture(self) -> Pixels | None:
        """RGB of up to 1.44 megapixels."""
        return None if self.jpeg is None else _decoded(self.jpeg, "JPEG", "RGB")

    @property
    def sample(self) -> tuple[Pixels, Pixels] | None:
        """RGB and its weight, at the size at which networks see a style."""
        if self._sample is not None or self.picture is None:
            return self._sample
        rgb = _reduced(self.picture, SIDE)
        return rgb, resize(_or_full(self.mask, rgb), size_of(rgb))

    def statistics(self, model: Model) -> Vector:
        """What that model's style encoder makes of it. They are measured on first use."""
        if self.table is not None:
            raise UnderpaintError("a LUT needs no analysis or saving; give its .cube as the style")
        encoder = model.styled.encoder
        if not model.fits(encoder, len(self._statistics.get(encoder, ()))):
            if (sample := self.sample) is None:
                raise UnderpaintError(
                    "this saved style is for another model; give its picture instead"
                )
            self._statistics[encoder] = model.measure(*sample)
        return self._statistics[encoder]

    def code(self, model: Model) -> Vector:
        """The style as that model reads it."""
        return model.describe(self.statistics(model))

    def save(self, path: str | os.PathLike[str]) -> None:
        path = Path(path)
        if path.suffix.lower() != SUFFIX:
            raise UnderpaintError(f"{path}: the name of a saved style ends in {SUFFIX}")
        if all(len(found) > MAX_STATISTICS for found in self._statistics.values()):
            self.statistics(load_model(None))
        encoder, found = next(x for x in self._statistics.items() if len(x[1]) <= MAX_STATISTICS)
        numbers = [float(str(x)) for x in found]  # the shortest text that is exact
        facts = {"format": 1, "about": self.about, "meter": encoder, "measures": numbers}
        if self.jpeg is not None:
            facts |= {"format": FORMAT, "picture": b64encode(self.jpeg).decode()}
        if self.mask is not None:
            facts["mask"] = b64encode(_encoded(self.mask, "PNG")).decode()
        with atomic(path) as draft:
            draft.write_text(json.dumps(facts, separators=(",", ":")) + "\n")

    @classmethod
    def _of_picture(cls, pixels: Pixels, mask: Source | None, name: str) -> Self:
        region = None if mask is None else Mask(mask)
        is_whole = region is None and pixels.shape[2] == 3
        pixels = pixels[unframed(pixels)] if is_whole else _cut_out(pixels, region)
        (small, weight), (rgb, kept) = (_weighed(pixels, side) for side in (SIDE, KEPT_SIDE))
        if not weight.any():
            raise UnderpaintError(
                f"{region.name}: leaves nothing of the style"
                if region
                else f"{name}: wholly transparent, so it has no style"
            )
        if _is_plain(small, weight):
            raise UnderpaintError(f"{name}: is one plain colour, which would erase the picture")
        jpeg = _encoded(rgb, "JPEG", quality=93, subsampling="4:4:4")
        return cls(jpeg, kept if kept.min() < 255 else None, _sample=(small, weight))

    @classmethod
    def _read(cls, path: Path) -> Self:
        wrong = *DAMAGE, KeyError, OverflowError, Image.DecompressionBombError
        with decoding(path), blame(path, "not a saved style", *wrong):
            with path.open("rb") as file:
                if len(text := file.read(MAX_BYTES + 1)) > MAX_BYTES:
                    raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
            facts = json.loads(text)
            if facts["format"] > FORMAT:
                raise UnderpaintError(f"{path}: saved by a newer Underpaint; upgrade to use it")
            statistics = np.array(facts["measures"], np.float32)
            if statistics.ndim != 1 or not np.isfinite(statistics).all():
                raise ValueError("its measures are not numbers")
            jpeg = b64decode(facts["picture"], validate=True) if facts["format"] > 1 else None
            mask = _decoded(b64decode(facts["mask"]), "PNG", "L") if "mask" in facts else None
            style = cls(jpeg, mask, str(facts["about"]), {facts["meter"]: statistics})
            # A shipped one is whole, and listing them all should not decode their pictures.
            if path.parent != SHIPPED and (picture := style.picture) is not None:
                weight = _or_full(mask, picture)
                if weight.shape != picture.shape[:2] or not weight.any():
                    raise ValueError("its mask does not fit its picture")
            return style


def is_lut(style: object) -> bool:
    """Whether it is the path of a .cube file, or a style from one."""
    if isinstance(style, str | os.PathLike):
        return Path(style).suffix.lower() == cube.SUFFIX
    return isinstance(style, Style) and style.table is not None


def mode_for(styles: Sequence[object], mode: str | None) -> str | None:
    """The mode that was asked for. If none was, a LUT among the styles means the photo mode."""
    return mode or ("photo" if any(map(is_lut, styles)) else None)


def names() -> list[str]:
    """The names of the shipped styles."""
    return sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))


def is_collection(style: object) -> bool:
    """Whether this names a folder of styles. A shipped one's name does so only with a slash."""
    is_path = isinstance(style, str | os.PathLike) and os.fspath(style) not in names()
    return is_path and os.path.isdir(style)  # type: ignore[arg-type]


def styles_in(folder: Path) -> list[Path]:
    """The pictures, saved styles and LUTs in a folder, in natural order."""
    suffixes = pictures.SUFFIXES | {SUFFIX, cube.SUFFIX}
    paths = [x for x in folders.listing(folder) if x.suffix.lower() in suffixes and x.is_file()]
    if not paths:
        raise UnderpaintError(f"{folder}: no pictures or saved styles here")
    return paths


@functools.cache
def _shipped(name: str) -> Style:
    return Style._read(SHIPPED / f"{name}{SUFFIX}")


def _reduced(pixels: Pixels, side: int) -> Pixels:
    """The pixels, reduced to at most the area of a square of this side."""
    size = size_of(pixels)
    factor = min(side / math.sqrt(math.prod(size)), 4 * side / max(size), 1)
    return resize(pixels, scaled(size, factor))


def _cut_out(pixels: Pixels, region: Mask | None) -> Pixels:
    """RGBA that is clear outside the region, so that no colour from there survives a reduction."""
    rgb = pixels[..., :3]
    weight = _or_full(pixels[..., 3] if pixels.shape[2] == 4 else None, rgb)
    if region is not None:
        weight = np.minimum(weight, region.resized(size_of(rgb)))
    return np.dstack([rgb, _without_faint(weight)])


def _without_faint(weight: Pixels) -> Pixels:
    return weight * (weight > weight.max() // 2)


def _weighed(pixels: Pixels, side: int) -> tuple[Pixels, Pixels]:
    """Reduced RGB, and how much each of its pixels counts. Clear ones take nearby colours."""
    pixels = _reduced(pixels, side)
    if pixels.shape[2] == 4:  # the colours of nearly clear pixels are rounded coarsely
        pixels = np.dstack([pixels[..., :3], _without_faint(pixels[..., 3])])
    rgb, alpha = split_alpha(pixels)
    return rgb, _or_full(alpha, rgb)


def _or_full(weight: Pixels | None, rgb: Pixels) -> Pixels:
    return np.full(rgb.shape[:2], 255, np.uint8) if weight is None else weight


def _is_plain(rgb: Pixels, weight: Pixels) -> bool:
    """Whether it has one colour, but for faint noise and a few stray pixels."""
    colours = rgb[weight >= weight.max() / 2]
    colours = colours[:: len(colours) // 50_000 * 2 + 1]  # an odd step sees both of two stripes
    return bool(np.ptp(np.percentile(colours, (0.2, 99.8), axis=0), axis=0).max() < PLAIN)


def _encoded(pixels: Pixels, format: str, **options: Any) -> bytes:
    Image.fromarray(pixels).save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def _decoded(data: bytes, format: str, mode: str) -> Pixels:
    with Image.open(io.BytesIO(data), formats=[format]) as image:
        if math.prod(image.size) > 2 * KEPT_SIDE**2 or max(image.size) > 4 * KEPT_SIDE:
            raise ValueError("its picture is too large")
        return to_array(image.convert(mode))
