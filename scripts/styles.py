"""Remake the shipped styles: python scripts/styles.py FOLDER

FOLDER holds the Art Institute of Chicago's CC0 pictures, 843 pixels wide, as NUMBER.jpg.
"""

import io
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from drawing import lines, paints, pieces
from PIL import Image, ImageOps

from underpaint import Style
from underpaint.media.pictures import read_picture
from underpaint.style.style import SHIPPED, SUFFIX

STARRY_NIGHT = Path(__file__).parent.parent / "examples" / "starry_night.jpg"
PAINTINGS = {
    "flowers": (16617, "Renoir, Chrysanthemums: a bouquet in bright, broken strokes"),
    "gold": (59843, "Madonna of Humility, Bologna: gold ground and deep blue"),
    "riverside": (95654, "Renoir, Near the Lake: loose greens and rose"),
    "sea": (81557, "Renoir, Seascape: pale blue surf"),
    "tempera": (15717, "Martín de Soria, Saint Christopher: warm reds with firm outlines"),
}
# Their scans are dim, and get a full range of tones.
DIM_PAINTINGS = {
    "amber": (81525, "Besnard, Woman's Head: smooth, glowing orange"),
    "autumn": (16502, "Guillaumin, Mill of Pont Maupuit: rust and pale green"),
    "sepia": (111736, "Pasini, Circassian Cavalry: ivory and deep brown"),
    "tahiti": (16496, "Gauguin, Why Are You Angry?: flat rose and emerald"),
}
DRAWINGS = {
    "charcoal": (lines.charcoal, "Charcoal on rough paper"),
    "comic": (lines.comic, "A comic's coloured dots and black outlines"),
    "halftone": (lines.halftone, "A newspaper's black dots"),
    "impasto": (paints.impasto, "Thick oil paint, with bristle marks"),
    "ink": (lines.ink, "Pen and ink, cross-hatched"),
    "ink-wash": (paints.wash, "Brush and ink, in grey washes"),
    "mosaic": (pieces.mosaic, "Small stones in earth colours"),
    "pastel": (paints.pastel, "Pastel in the colours of dusk"),
    "pencil": (lines.pencil, "Graphite hatching"),
    "pointillism": (paints.pointillism, "Dots of bright paint"),
    "stained-glass": (pieces.stained_glass, "Coloured glass in lead"),
    "watercolour": (paints.watercolour, "Clear washes on white paper"),
    "woodblock": (lines.woodblock, "A colour print in flat inks"),
    "woodcut": (lines.woodcut, "Bold cut lines in black on cream"),
}


def ship(name, picture, about, quality=84):
    style = Style.of(picture)
    # Smaller than a style of the user's own, to keep the wheel small.
    Image.fromarray(style.picture).save(
        jpeg := io.BytesIO(), "JPEG", quality=quality, optimize=True
    )
    replace(style, jpeg=jpeg.getvalue(), about=about).save(SHIPPED / f"{name}{SUFFIX}")


if __name__ == "__main__":
    ship("starry-night", STARRY_NIGHT, "Van Gogh, The Starry Night: swirling blues")
    for name, (number, about) in (PAINTINGS | DIM_PAINTINGS).items():
        picture = Image.fromarray(read_picture(Path(sys.argv[1], f"{number}.jpg")))
        if name in DIM_PAINTINGS:
            picture = ImageOps.autocontrast(picture, (0.1, 0.3), preserve_tone=True)
        ship(name, picture, f"{about} (Art Institute of Chicago {number}, CC0)")
    for name, (draw, about) in DRAWINGS.items():
        ship(name, draw(np.random.default_rng(0)).clip(0, 1), f"{about} (drawn by script)", 76)
