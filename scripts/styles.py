"""Remake the shipped styles: python scripts/styles.py FOLDER

FOLDER holds the Art Institute of Chicago's CC0 pictures, 843 pixels wide, as NUMBER.jpg.
"""

import io
import sys
from dataclasses import replace
from pathlib import Path

from PIL import Image

from underpaint import Style
from underpaint.style.style import SHIPPED, SUFFIX

STARRY_NIGHT = Path(__file__).parent.parent / "examples" / "starry_night.jpg"
PAINTINGS = {
    "flowers": (16617, "Renoir, Chrysanthemums: a bouquet in bright, broken strokes"),
    "gold": (59843, "Madonna of Humility, Bologna: gold ground and deep blue"),
    "riverside": (95654, "Renoir, Near the Lake: loose greens and rose"),
    "sea": (81557, "Renoir, Seascape: pale blue surf"),
    "tempera": (15717, "Martín de Soria, Saint Christopher: warm reds with firm outlines"),
}


def ship(name, picture, about):
    style = Style.of(picture)
    # Smaller than a style of the user's own, to keep the wheel small.
    Image.fromarray(style.picture).save(jpeg := io.BytesIO(), "JPEG", quality=84, optimize=True)
    replace(style, jpeg=jpeg.getvalue(), about=about).save(SHIPPED / f"{name}{SUFFIX}")


if __name__ == "__main__":
    ship("starry-night", STARRY_NIGHT, "Van Gogh, The Starry Night: swirling blues")
    for name, (number, about) in PAINTINGS.items():
        credit = f"{about} (Art Institute of Chicago {number}, CC0)"
        ship(name, Path(sys.argv[1], f"{number}.jpg"), credit)
