"""Taking transparency off a picture before it is painted, and putting it back."""

import numpy as np
from PIL import Image

from underpaint.media.arrays import Pixels, to_array, to_eight_bits


def split_alpha(pixels: Pixels) -> tuple[Pixels, Pixels | None]:
    """RGB, and alpha if there is any. Clear pixels take nearby colours, so they make no edge."""
    if pixels.shape[2] == 3:
        return pixels, None
    rgb = to_array(_filled(Image.fromarray(to_eight_bits(pixels))))
    if pixels.dtype == np.uint16:
        rgb = np.where(pixels[..., 3:] > 0, pixels[..., :3], rgb * np.uint16(257))
    return rgb, pixels[..., 3]


def join_alpha(rgb: Pixels, alpha: Pixels | None) -> Pixels:
    """RGBA with black under the clear pixels, or the RGB itself if `alpha` is None."""
    if alpha is None:
        return rgb
    pixels = np.dstack([rgb, alpha])
    pixels.view(f"u{4 * pixels.itemsize}")[..., 0] *= alpha > 0
    return pixels


def _filled(image: Image.Image) -> Image.Image:
    """RGB in which clear pixels are filled from ever smaller copies (push-pull)."""
    visible, rgb = image.getchannel("A").point([0] + [255] * 255), image.convert("RGB")
    if visible.getextrema() != (0, 255):
        return rgb
    rgb.putalpha(visible)
    around = _filled(rgb.reduce(3)).resize(image.size, Image.Resampling.BILINEAR)
    around.paste(rgb, mask=visible)
    return around
