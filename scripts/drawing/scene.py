"""The landscape, and what all media share. Pictures are float32 from 0 to 1.

A photo is repainted with patches of its style's picture, and in that picture's palette. So the
scene has the tones and hues of a usual photo, calm areas, and outlines in every direction.
"""

import functools
from dataclasses import dataclass
from itertools import batched

import cv2
import numpy as np
from PIL import ImageColor

WIDTH, HEIGHT = 1440, 1000
Y, X = np.indices((HEIGHT, WIDTH), np.float32)
# The sky's top and horizon, then each hill's shadow and light, from far to near. Much green would
# turn up in faces.
PALETTES = {
    "day": "6fa0d0 fbf0dc 6c7fb0 b4c3dc 3a5f88 8fb0c4 b9855c f6dfb4 4f5c48 b3ac88 70483a dcae90",
    "dusk": "7f8cc8 fde0b8 8a6fa8 e0b4c8 3f4a8a 8fa0cc c9785c fbd29c 59506a b59c98 70403c e0a488",
    "earth": "7f9cb4 f6e6c0 b08c48 ecd08c 2f5470 86a8b0 b9855c f6dfb4 55503c b0a488 7a3f2c dca47c",
}
FOREGROUND = "1c1c2c 665a5c"
THINGS = (
    ("#10241f", "#5d8a4a"),
    ("#a5603f", "#fbd9bd"),
    ("#15172b", "#40508a"),
    ("#b87a5c", "#fdeedd"),
    ("#2f4c30", "#a4b468"),
    ("#6e2426", "#d8704c"),
    ("#1c1414", "#96705a"),
    ("#b9771f", "#fadb6a"),
    ("#6f6a78", "#f3efe6"),
)


@dataclass(frozen=True)
class Scene:
    colours: np.ndarray
    shapes: np.ndarray
    """A number for each."""
    depth: np.ndarray
    """The distance to the nearest outline, in pixels."""
    angle: np.ndarray
    """Of a stroke that follows the forms."""

    @property
    def dark(self):
        return 1 - self.colours @ np.float32([0.3, 0.59, 0.11])


def rgb(name):
    return np.float32(ImageColor.getrgb(name)) / 255


def mix(one, other, share):
    return one + (other - one) * np.clip(share, 0, 1)[..., None]


def saturated(colours, gain):
    hsv = cv2.cvtColor(np.float32(colours), cv2.COLOR_RGB2HSV)
    hsv[..., 1] = (hsv[..., 1] * gain).clip(0, 0.95)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)


def blur(picture, sigma):
    return cv2.GaussianBlur(np.float32(picture), (0, 0), sigma)


def step(values, width):
    """A threshold at 0, softened over `width`."""
    return np.clip(values / width + 0.5, 0, 1)


def noise(rng, size, octaves=1, stretch=1):
    """Smooth, with a deviation of 1 and features of about `size` pixels."""
    total = np.zeros((HEIGHT, WIDTH), np.float32)
    for octave in range(octaves):
        cell = size / 2**octave
        shape = int(HEIGHT / cell) + 2, int(WIDTH / cell / stretch) + 2
        coarse = rng.standard_normal(shape, np.float32)
        total += cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC) * 0.55**octave
    return total / total.std()


def wobbled(rng, picture, size, reach, how=cv2.INTER_LINEAR):
    x, y = (axis + reach * noise(rng, size, 3) for axis in (X, Y))
    return cv2.remap(np.float32(picture), x, y, how, borderMode=cv2.BORDER_REFLECT)


def depth_in(shapes):
    """The distance to the nearest border between numbered shapes."""
    borders = cv2.morphologyEx(np.float32(shapes), cv2.MORPH_GRADIENT, np.ones((2, 2)))
    return cv2.distanceTransform(np.uint8(borders == 0), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def lit(picture, height, strength):
    """With a relief, lit from the top left."""
    return picture * (1 + strength * np.tanh(sum(np.gradient(height))))[..., None]


def places(rng, count):
    """Random columns and rows."""
    return rng.integers((WIDTH, HEIGHT), size=(count, 2)).tolist()


def path(rng, angles, x, y, length, turn=0):
    """The points of a stroke through a place, along a field of angles."""
    angle = angles[y, x] + turn
    along = np.linspace(-length / 2, length / 2, 7)
    return x + 1j * y + (along + 1j * rng.normal(0, 0.12) * along**2 / length) * np.exp(1j * angle)


def line(page, points, colour, width):
    corners = np.int32(16 * np.column_stack([points.real, points.imag]))
    cv2.polylines(page, [corners], False, colour, width, cv2.LINE_AA, 4)


@functools.cache
def scene(palette="day"):
    rng = np.random.default_rng(1)
    names = [f"#{x}" for x in f"{PALETTES[palette]} {FOREGROUND}".split()]
    sky, *hills = batched(names, 2, strict=True)
    colours = mix(*map(rgb, sky), Y / 300 + 0.12 * noise(rng, 200, 2, 2))
    shapes = np.zeros((HEIGHT, WIDTH), np.float32)

    def lay(inside, pair, light):
        light = light + 0.1 * noise(rng, 70, 2)
        colours[inside] = mix(rgb(pair[0]), rgb(pair[1]), light[inside])
        shapes[inside] = shapes.max() + 1

    clouds = noise(rng, 90, 2, 2.5)
    lay(clouds > 0.9, ("#d5d9e6", "#fffdf8"), clouds - 0.4)
    for number, pair in enumerate(hills):
        below = Y - 330 - 112 * number - 42 * noise(rng, 260, 2)[0]
        lay(below > 0, pair, 0.85 - below / 260 + 0.2 * noise(rng, 240))
        for turn in range(6 if number else 0):
            x, y = rng.uniform(0, WIDTH), 330 + 112 * number + rng.uniform(-40, 80)
            place = (X - x + 1j * (Y - y)) / rng.uniform(35, 85)
            turned = place * np.exp(1j * rng.uniform(0, np.pi))
            across, along = abs(turned.real) * rng.uniform(1, 2.2), abs(turned.imag) * 0.75
            reach = np.hypot(across, along) + 0.1 * noise(rng, 45, 2)
            inside = (reach if turn % 3 else np.maximum(across, along)) < 1
            lay(inside, THINGS[(6 * number + turn) % 9], 0.5 - 0.35 * (place.real + place.imag))
    depth = depth_in(shapes)
    down, across = np.gradient(blur(depth, 2))
    doubled = blur(2 * across * down, 14), blur(across**2 - down**2, 14)
    return Scene(blur(colours, 0.8), shapes, depth, np.arctan2(*doubled) / 2 + np.pi / 2)
