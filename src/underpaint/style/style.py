"""A style: analysed from a picture, saved to a small file, or shipped under a name."""

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from underpaint.errors import UnderpaintError, blame
from underpaint.media.alpha import split_alpha
from underpaint.media.arrays import Pixels, resize, scaled, size_of
from underpaint.media.atomic import atomic
from underpaint.media.masks import Mask
from underpaint.media.pictures import Source, name_of, read_picture
from underpaint.models.model import Model, Vector, load_model

FORMAT = 1
SUFFIX = ".style"
SHIPPED = Path(__file__).parent / "shipped"
SIDE = 512  # larger pictures are analysed at this area, so a scan's size does not change its style
MAX_BYTES = 1_000_000


@dataclass(frozen=True, eq=False)
class Style:
    """A picture's colour and texture statistics. The picture itself is not kept."""

    statistics: Vector
    encoder: str
    """Names the style encoder that gave them. The style fits every model with the same one."""
    about: str = ""

    @classmethod
    def of(
        cls,
        style: Source | Style,
        model: Model | str | os.PathLike[str] | None = None,
        mask: Source | None = None,
    ) -> Style:
        """From a picture, or its part under a `mask`; a saved style; or a shipped one's name."""
        if (saved := cls.saved(style)) is None:
            assert not isinstance(style, Style)
            return cls._analyse(style, load_model(model), mask)
        if mask is not None:
            raise UnderpaintError("a style's mask needs its picture, which a saved style lacks")
        return saved

    @classmethod
    def saved(cls, style: Source | Style) -> Style | None:
        """The style that this is, or whose file or shipped name it is. None for a picture."""
        if isinstance(style, Style):
            return style
        if isinstance(style, str | os.PathLike):
            path = Path(style)
            if not path.is_file() and str(style) in names():
                return cls._read(SHIPPED / f"{style}{SUFFIX}")
            if path.suffix.lower() == SUFFIX:
                return cls._read(path)
            if not path.suffix and not path.exists():
                raise UnderpaintError(f"{style}: no such file, and not one of {', '.join(names())}")
        return None

    def save(self, path: str | os.PathLike[str]) -> None:
        path = Path(path)
        if path.suffix.lower() != SUFFIX:
            raise UnderpaintError(f"{path}: the name of a saved style ends in {SUFFIX}")
        if len(self.statistics) > MAX_BYTES // 16:
            raise UnderpaintError(f"{path}: this model's styles are too large to save")
        numbers = [float(str(x)) for x in self.statistics]  # the shortest text that is exact
        facts = {"format": FORMAT, "about": self.about, "meter": self.encoder, "measures": numbers}
        with atomic(path) as draft:
            draft.write_text(json.dumps(facts, separators=(",", ":")) + "\n")

    def code(self, model: Model) -> Vector:
        """The style as that model reads it."""
        if not model.fits(self.encoder, len(self.statistics)):
            raise UnderpaintError("this saved style is for another model; give its picture instead")
        return model.describe(self.statistics)

    @classmethod
    def _analyse(cls, source: Source, model: Model, mask: Source | None) -> Self:
        encoder = model.styled.encoder
        rgb, alpha = read_style(source)
        weight = np.full(rgb.shape[:2], 255, np.uint8) if alpha is None else alpha
        if mask is not None:
            weight = np.minimum(weight, Mask(mask).fit(size_of(rgb)))
            if not weight.any():
                raise UnderpaintError(f"{name_of(mask, 'the mask')}: leaves nothing of the style")
        return cls(model.measure(rgb, weight), encoder)

    @classmethod
    def _read(cls, path: Path) -> Self:
        with blame(path, "not a saved style", ValueError, TypeError, KeyError, RecursionError):
            with path.open("rb") as file:
                facts = json.loads(file.read(MAX_BYTES))
            if facts["format"] > FORMAT:
                raise UnderpaintError(f"{path}: saved by a newer Underpaint; upgrade to use it")
            statistics = np.array(facts["measures"], np.float32)
            if statistics.ndim != 1 or not np.isfinite(statistics).all():
                raise ValueError("its measures are not numbers")
            return cls(statistics, facts["meter"], facts["about"])


def read_style(source: Source) -> tuple[Pixels, Pixels | None]:
    """A style picture's RGB and alpha, at the size at which it is analysed."""
    pixels = read_picture(source)
    size = size_of(pixels)
    factor = min(SIDE / math.sqrt(size[0] * size[1]), 4 * SIDE / max(size), 1)
    rgb, alpha = split_alpha(resize(pixels, scaled(size, factor)))
    if alpha is not None and not alpha.any():
        name = name_of(source, "the style")
        raise UnderpaintError(f"{name}: wholly transparent, so it has no style")
    return rgb, alpha


def names() -> list[str]:
    """The names of the shipped styles."""
    return sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))
