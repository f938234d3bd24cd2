"""Masks: where paint goes. White or opaque is painted, black or transparent is not."""

import numpy as np
from PIL import Image, ImageFilter

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, resize, size_of, to_array
from underpaint.media.pictures import Source, name_of, read_picture

FEATHER = 0.003  # of the picture's longer side


class Mask:
    def __init__(self, source: Source) -> None:
        self.name = name_of(source, "the mask")
        if isinstance(source, np.ndarray) and source.dtype == bool:
            source = source * np.uint8(255)
        pixels = read_picture(source)
        self._levels = pixels[..., 3] if pixels.shape[2] == 4 else np.maximum.reduce(pixels.T).T
        if self._levels.max() == 1:  # as segmentation tools save them
            self._levels = self._levels * np.uint8(255)
        elif 1 < self._levels.max() < 16:
            raise UnderpaintError(
                f"{self.name}: looks like numbered labels; paint one region white"
            )
        self._fitted: Pixels | None = None

    def fit(self, size: tuple[int, int]) -> Pixels:
        """uint8 (H, W) of this size, with soft edges."""
        if (fitted := self._fitted) is None or size_of(fitted) != size:
            (width, height), (across, down) = size_of(self._levels), size
            if abs(width * down - height * across) > 0.02 * width * down + max(
                *size, width, height
            ):
                raise UnderpaintError(
                    f"{self.name}: {width}x{height} is another shape "
                    f"than the picture's {across}x{down}"
                )
            image = Image.fromarray(resize(self._levels, size))
            fitted = to_array(image.filter(ImageFilter.GaussianBlur(FEATHER * max(size))))
            self._fitted = fitted
        return fitted
