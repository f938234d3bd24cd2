"""The atlas: the pictures of a mix of styles, prepared once for matching."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import cv2
import numpy as np

from underpaint.media.arrays import Pixels, scaled, size_of
from underpaint.media.parallel import in_parallel
from underpaint.render.brushwork import patches
from underpaint.render.brushwork.filters import (
    Floats,
    Places,
    blur,
    direction,
    doubled_angle,
    guided_smoothing,
    look_up,
    resized,
    structure_tensor,
    to_bytes,
    to_lab,
)

CANVAS_AREA = 160_000  # pixels of a photo at the finest level
STYLE_AREA = 0.8  # of that, for each style's picture
LEVELS, RATIO = 6, 1.6
CODEBOOK = 6144  # patches at each level that a search chooses from
PALETTE = 4096  # colours
BROAD = 2  # the blur that takes the strokes out of a palette; the patches bring them back
BANDS = (1.5, 4, 12)  # the blurs that part lightness into bands of detail
FORBIDDEN = 1e5
MARGIN = 6  # in units, beside what is forbidden; or runs of patches would end in a straight seam
RELIEF = 30
BOLD = 0.6  # the quantile of the style's contrast that even areas are to reach


@dataclass(frozen=True)
class Swatch:
    """One style of a mix."""

    picture: Pixels
    """RGB of any size."""
    usable: Floats
    """Of the picture's proportions. From 0 to 1: how much each part may be used."""
    share: float = 1


class Level:
    """The atlas at `scale` times its size, with a codebook of its patches."""

    def __init__(
        self, image: Pixels, tensor: Floats, density: Floats, starts: Sequence[int], number: int
    ) -> None:
        """The atlas, its structure tensor and how often each place should be used, all reduced.

        `starts` are the columns at which the styles begin, before the reduction.
        """
        scale = RATIO**-number
        self.starts = np.round(np.multiply(starts, scale)).astype(np.intp)
        self.image, self.scale, self.oversampled = image, scale, patches.oversampled(image)
        own, fine = blur(structure_tensor(image), 1.8), blur(tensor, 1.8)
        self.grain = 0.6 * doubled_angle(own) / (own[..., 2] + 3)
        """The direction across the strokes, with its angle doubled; shorter where it is vague."""
        self.grain += 0.4 * doubled_angle(fine) / (fine[..., 2] + 3)
        inner = cv2.erode(density, np.ones((5, 5), np.uint8), borderValue=0)
        self.density = inner if inner.sum() > 0.1 * density.sum() else density
        self.density = self.density / self.density.sum()

        rng = np.random.default_rng(number)
        chosen = self.density.cumsum(dtype=float).searchsorted(rng.uniform(0, 0.9999, CODEBOOK))
        rows, columns = np.divmod(chosen, image.shape[1])
        self.centres: Places = (columns + 1j * rows + (0.5 + 0.5j)).astype(np.complex64)
        # Patches are kept with their strokes upright, so one serves every direction.
        grain = look_up(self.grain, self.centres)
        self.turns = direction(grain) * rng.choice(np.array([1, -1], np.float32), CODEBOOK)
        self.coherence = abs(grain)
        pixels = patches.extract(self.oversampled, self.centres, self.turns)
        self.projection = patches.fit_projection(pixels[:2048])
        self.keys = pixels @ self.projection
        self.covariance = np.cov(self.keys[:2048].T)
        self.energy, contrast = (self.keys**2).sum(1), patches.contrast(self.keys)
        self.bold = float(np.quantile(contrast, BOLD))
        self.timid = np.maximum(self.bold - contrast, 0)
        self.unit = float(np.median(self._novelty(200, 10))) + 4
        """The scale of this style's costs."""
        forbidden = (self.density < 1e-2 * self.density.max()).astype(np.float32)
        ragged = blur(rng.standard_exponential(forbidden.shape, np.float32), 1.5) ** 4
        self.prices = FORBIDDEN * forbidden + MARGIN * self.unit * ragged * blur(forbidden, 5)
        """What using each place adds to the cost."""
        self.objects = np.zeros_like(forbidden)
        """From 0 to 1: where the style shows a thing, and not just its marks."""

    def find_objects(self) -> Floats:
        """Houses, eyes and lettering are unlike the rest of a picture, and run every way."""
        count, sums = 3072, np.zeros((*self.density.shape, 2), np.float32)
        oddness = np.sqrt(self._novelty(count, 25)) * (1 - self.coherence[-count:])
        places = self.centres[-count:]
        rows, columns = places.imag.astype(int), places.real.astype(int)
        np.add.at(sums, (rows, columns), np.column_stack([oddness, np.ones_like(oddness)]))
        total, number = cv2.split(blur(sums, 5))
        local = total / (number + 1e-6)
        usual, high = np.quantile(look_up(local, places), (0.5, 0.8)).tolist()
        return np.clip((local - max(high, 1.25 * usual)) / (0.35 * usual + 0.1), 0, 1)

    def _novelty(self, count: int, away: float) -> Floats:
        """For the last patches, the squared distance to the likest that is `away` pixels off."""
        few, many = self.keys[-count:], self.keys[:1024]
        distances = few @ (-2 * many.T) + self.energy[:1024]
        apart = abs(self.centres[-count:, None] - self.centres[:1024])
        distances[apart < min(away, apart.max() / 4)] = np.inf
        return np.maximum(distances.min(1) + self.energy[-count:], 0)


class Atlas:
    """The styles' pictures side by side, each at the same area whatever its own size."""

    def __init__(self, swatches: Sequence[Swatch]) -> None:
        factors = [_factor(size_of(swatch.picture)) for swatch in swatches]
        self.scale = 3 if min(factors) < 0.45 else 2
        """Pixels of `image` for each canvas pixel."""
        sizes = [
            (max(width, 32), max(height, 32))
            for swatch, factor in zip(swatches, factors, strict=True)
            for width, height in [scaled(size_of(swatch.picture), factor)]
        ]
        tall, images, densities = max(height for _, height in sizes), [], []
        for swatch, size in zip(swatches, sizes, strict=True):
            picture, below = resized(swatch.picture, scaled(size, self.scale)), tall - size[1]
            images.append(np.pad(picture, ((0, below * self.scale), (0, 0), (0, 0)), "symmetric"))
            usable = cv2.resize(swatch.usable, size, interpolation=cv2.INTER_AREA) + 1e-9
            usable[:, [0, -1]] *= 1e-3  # no patch is to reach into the next style
            densities.append(np.pad(usable * (swatch.share / usable.sum()), ((0, below), (0, 0))))
        self.image, density = np.hstack(images), np.hstack(densities)

        starts = list(accumulate((width for width, _ in sizes[:-1]), initial=0))
        image = resized(self.image, size_of(density))
        pyramid = [(image, structure_tensor(image), density)]
        for _ in range(LEVELS - 1):
            image, tensor, density = (
                cv2.resize(x, None, None, 1 / RATIO, 1 / RATIO, cv2.INTER_AREA) for x in pyramid[-1]
            )
            pyramid.append((image, tensor, density))
        self.levels = in_parallel(lambda i: Level(*pyramid[i], starts, i), range(LEVELS))

        relief = _relief(self.levels[0].image)
        self._pictures = [
            (np.dstack([image, resized(relief, size_of(image))]), scale)
            for image, scale in (
                *((level.image, level.scale) for level in reversed(self.levels)),
                (self.image, self.scale),
            )
        ]
        objects = self.levels[1].find_objects()
        for level in self.levels:
            near = blur(
                cv2.resize(objects, size_of(level.image), interpolation=cv2.INTER_AREA), 1.5
            )
            level.objects = np.minimum(2 * near, 1)

        finest, lab = self.levels[0], to_lab(self.levels[0].image)
        self.palette = look_up(blur(lab, BROAD), finest.centres[:PALETTE])
        """(PALETTE, 3): a fair sample of the colours, in CIELAB."""
        details = bands(np.ascontiguousarray(lab[..., 0]))[0]
        self.contrasts = [float(look_up(x, finest.centres).std()) for x in details]
        """The deviation of lightness in each of the `bands`."""

    def picture_for(self, zoom: float) -> tuple[Pixels, float]:
        """The picture to vote from at `zoom` pixels for each canvas pixel, and its scale.

        It has relief, as `Field.vote` takes it.
        """
        return next((x for x in self._pictures if x[1] >= zoom * 0.99), self._pictures[-1])


def bands(lightness: Floats) -> tuple[list[Floats], Floats]:
    """Details from fine to broad, and the base that is left. Strong outlines stay in the base."""
    details = []
    for sigma in BANDS:
        base = guided_smoothing(lightness, sigma, 14)
        details.append(lightness - base)
        lightness = base
    return details, lightness


def _relief(image: Pixels) -> Pixels:
    """A made-up height of the paint, round 128. It follows the strokes where there are any."""
    light = to_lab(image)[..., 0]
    marks = blur(light, 0.6) - blur(light, 2)
    marks /= blur(abs(marks), 4) + 0.5
    noise = np.random.default_rng(0).standard_normal(light.shape, np.float32)
    return to_bytes(128 + RELIEF * (marks + 3 * blur(noise, 1.2)))


def _factor(size: tuple[int, int]) -> float:
    """From a style's picture to canvas pixels."""
    return min(math.sqrt(CANVAS_AREA * STYLE_AREA / math.prod(size)), 1200 / max(size))
