"""Masks: where paint goes. White or opaque is painted, black or transparent is not."""

import numpy as np
from PIL import Image, ImageFilter

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels, resize, size_of, to_array
from underpaint.media.pictures import Source, name_of, read_picture

FEATHER = 0.003  # of the picture's longer side
TOLERANCE = 8  # levels within which a value counts as black, as white or as the usual alpha


class Mask:
    """A region, from any picture of the right proportions or from a boolean array."""

    def __init__(
        self,
        source: Source,
        name: str = "the mask",
        is_cut_out: bool | None = None,
        is_lossy: bool = False,
    ) -> None:
        """`is_cut_out` says whether its alpha alone counts; by default the picture decides.

        If it `is_lossy`, as a video's frame is, faint levels are noise and not labels.
        """
        self.name = name_of(source, name)
        if isinstance(source, np.ndarray) and source.dtype == bool:
            source = source * np.uint8(255)
        self._levels = self._levels_of(read_picture(source), is_cut_out, is_lossy)
        self._fitted: Pixels | None = None

    def resized(self, size: tuple[int, int]) -> Pixels:
        """uint8 (H, W) for a picture of this width and height, with its edges as drawn."""
        (width, height), (across, down) = size_of(self._levels), size
        slack = 0.02 * width * down + max(*size, width, height)
        if abs(width * down - height * across) > slack:
            raise UnderpaintError(
                f"{self.name}: {width}x{height} is another shape than the picture's {across}x{down}"
            )
        return resize(self._levels, size)

    def fit(self, size: tuple[int, int]) -> Pixels:
        """uint8 (H, W) for a picture of this width and height, with soft edges."""
        if (fitted := self._fitted) is None or size_of(fitted) != size:
            image = Image.fromarray(self.resized(size))
            fitted = to_array(image.filter(ImageFilter.GaussianBlur(FEATHER * max(size))))
            self._fitted = fitted
        return fitted

    def _levels_of(self, pixels: Pixels, is_cut_out: bool | None, is_lossy: bool) -> Pixels:
        full = (lambda levels: levels) if is_lossy else self._full_range
        brightness = brightness_of(pixels)
        if pixels.shape[2] == 3:
            return full(brightness)
        alpha = pixels[..., 3]
        if is_cut_out is None:
            is_cut_out = not is_drawn_in_colour(brightness, alpha)
        if is_cut_out:
            return full(alpha)
        return (full(brightness) * alpha.astype("u2") // 255).astype("u1")

    def _full_range(self, levels: Pixels) -> Pixels:
        if 1 < levels.max() < 16:
            raise UnderpaintError(
                f"{self.name}: looks like numbered labels; paint one region white"
            )
        return levels * np.uint8(255) if levels.max() == 1 else levels  # as segmenters save them


def brightness_of(pixels: Pixels) -> Pixels:
    """The brightest channel of each pixel."""
    return np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])


def is_drawn_in_colour(brightness: Pixels, alpha: Pixels) -> bool:
    """Whether the colours of a picture with transparency mark the region, and not its alpha alone.

    They do if it is drawn in black and white, or if its alpha is too even to mark anything.
    They do not in a cut-out, or in strokes of one ink on a clear layer.
    """
    alphas = np.bincount(alpha.ravel(), minlength=256)
    usual = int(alphas.argmax())
    uneven = alpha.size - alphas[max(usual - TOLERANCE, 0) : usual + TOLERANCE + 1].sum()
    if usual > TOLERANCE and uneven <= max(alpha.size // 1000, 4):
        return True
    seen = brightness[alpha > alpha.max() // 2]
    if (peak := int(seen.max(initial=0))) == 1:
        return not seen.all()
    black, white = (seen <= TOLERANCE).sum(), (seen >= peak - TOLERANCE).sum()
    return bool(peak >= 128 and black and black + white >= 0.75 * seen.size)
