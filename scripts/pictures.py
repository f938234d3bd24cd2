"""Draw the pictures in docs/pictures from the examples, with the shipped models. Needs torch."""

from pathlib import Path

import numpy as np
import patterns
from PIL import Image, ImageDraw, ImageFont, ImageOps

from underpaint import Stylizer, compare, restore

ROOT = Path(__file__).parent.parent
COFFEE, ASTRONAUT, ROCKET, NIGHT = (
    Image.open(ROOT / "examples" / f"{name}.jpg")
    for name in ("coffee", "astronaut", "rocket", "starry_night")
)


def sheet(name: str, panels: dict[str, Image.Image], size: tuple[int, int]) -> None:
    page = Image.new("RGB", (size[0] * len(panels), size[1]))
    for i, (label, picture) in enumerate(panels.items()):
        panel = ImageOps.fit(picture, size, Image.Resampling.LANCZOS)
        pen, font = ImageDraw.Draw(panel), ImageFont.load_default(16)
        pen.text((8, 6), label, "white", font, stroke_width=2, stroke_fill="black")
        page.paste(panel, (size[0] * i, 0))
    page.save(ROOT / "docs" / "pictures" / f"{name}.jpg", quality=85)


def gallery() -> None:
    """Each photo in each style."""
    side, styles = 400, [NIGHT, patterns.ink(), patterns.dabs(), patterns.glass()]
    photos = [ImageOps.fit(photo, (512, 512)) for photo in (ASTRONAUT, ROCKET, COFFEE)]
    page = Image.new("RGB", (side * len(styles), side * len(photos)))
    for column, style in enumerate(styles):
        for row, painting in enumerate(map(Stylizer(style), photos)):
            page.paste(ImageOps.fit(painting, (side, side)), (side * column, side * row))
        page.paste(ImageOps.expand(ImageOps.fit(style, (104, 104)), 2, "white"), (side * column, 0))
    page.save(ROOT / "docs" / "pictures" / "gallery.jpg", quality=85)


def photo_mode() -> None:
    """The reference is toned, so that it has a grade as well as colours of its own."""
    curves = (0, 132, 255), (18, 126, 232), (30, 112, 190)
    levels = np.concatenate([np.interp(range(256), (0, 128, 255), curve) for curve in curves])
    reference = COFFEE.point(levels.round().astype(int).tolist())
    looks = {
        f"--palette {x}": Stylizer(reference, mode="photo", palette=x)(ASTRONAUT)
        for x in ("auto", 1)
    }
    sheet("photo", {"photo": ASTRONAUT, "reference": reference} | looks, (360, 360))


def main() -> None:
    gallery()
    compare(COFFEE, size=300).save(ROOT / "docs" / "pictures" / "styles.jpg", quality=80)
    wide, square = (360, 240), (320, 320)
    painting = Stylizer(NIGHT)(COFFEE)
    sheet("result", {"photo": COFFEE, "style": NIGHT, "result": painting}, (510, 340))
    steps = {f"--strength {s}": Stylizer(NIGHT, strength=s)(COFFEE) for s in (0, 0.3, 0.7, 1)}
    sheet("strength", steps, wide)
    pairs = ((1, 0), (2, 1), (1, 2), (0, 1))
    mixes = {
        f"--weights {a} {b}": Stylizer([NIGHT, COFFEE], weights=[a, b])(ASTRONAUT) for a, b in pairs
    }
    sheet("mix", mixes, square)
    left = np.indices(ASTRONAUT.size)[1] < 224
    regions = {
        "the mask": Image.fromarray(left).convert("RGB"),
        "one mask": Stylizer(NIGHT, mask=left)(ASTRONAUT),
        "a mask for each style": Stylizer([NIGHT, COFFEE], mask=[left, ~left])(ASTRONAUT),
    }
    sheet("mask", regions, square)
    kept = Stylizer(NIGHT, keep_colors=True)(COFFEE)
    sheet("keep-colors", {"photo": COFFEE, "default": painting, "--keep-colors": kept}, wide)
    strokes = {f"--stroke {s}": Stylizer(NIGHT, stroke=s)(ASTRONAUT) for s in ("native", 1.5, 2.5)}
    sheet("stroke", strokes, (440, 440))
    small = Image.new("RGB", COFFEE.size, "white")
    small.paste(Stylizer(NIGHT, size=300)(COFFEE), (150, 100))
    sheet("size", {"default": painting, "--size 300": small}, wide)
    photo_mode()
    art = Stylizer(NIGHT, reversible=True)(ASTRONAUT)
    again = Stylizer(COFFEE).restyle(art)
    sheet("reversible", {"--reversible": art, "restore": restore(art), "restyle": again}, square)
    for name in ("two-stage", "end-to-end"):
        model = ROOT / "models" / name
        art = Stylizer(NIGHT, model=model, reversible=True)(ASTRONAUT)
        again = Stylizer(COFFEE, model=model).restyle(art)
        sheet(name, {name: art, "restore": restore(art, model=model), "restyle": again}, square)
    ways = {"fast": None, "best": None, "gatys": None, "wct": ROOT / "models" / "two-stage"}
    small = ImageOps.fit(ROCKET, (400, 320))
    slow = {way: Stylizer(NIGHT, method=way, model=model)(small) for way, model in ways.items()}
    sheet("methods", slow, small.size)


if __name__ == "__main__":
    main()
