"""Draw the pictures in docs/pictures: python scripts/pictures.py FOLDER

FOLDER is as for styles.py. The last picture needs the train extra.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from underpaint import Stylizer, compare, restore

ROOT = Path(__file__).parent.parent
PICTURES = ROOT / "docs" / "pictures"
COFFEE, ASTRONAUT, ROCKET, NIGHT = (
    Image.open(ROOT / "examples" / f"{name}.jpg")
    for name in ("coffee", "astronaut", "rocket", "starry_night")
)


def row(panels: dict[str, Image.Image], size: tuple[int, int]) -> Image.Image:
    page = Image.new("RGB", (size[0] * len(panels), size[1]))
    for i, (label, picture) in enumerate(panels.items()):
        panel = ImageOps.fit(picture, size, Image.Resampling.LANCZOS)
        pen, font = ImageDraw.Draw(panel), ImageFont.load_default(16)
        pen.text((8, 6), label, "white", font, stroke_width=2, stroke_fill="black")
        page.paste(panel, (size[0] * i, 0))
    return page


def sheet(name: str, panels: dict[str, Image.Image], size: tuple[int, int]) -> None:
    row(panels, size).save(PICTURES / f"{name}.jpg", quality=85)


def gallery(folder: Path) -> None:
    """Each picture, then its paintings."""
    couple, town = (Image.open(folder / f"{number}.jpg") for number in (186425, 81568))
    rows = [
        (ASTRONAUT.crop((40, 0, 420, 380)), ("starry-night", "impasto", "mosaic", "pencil")),
        (couple.crop((0, 20, 843, 863)), ("pointillism", "watercolour", "flowers", "ink")),
        (town.crop((170, 0, 843, 673)), ("impasto", "starry-night", "stained-glass", "pastel")),
        (COFFEE.crop((90, 0, 490, 400)), ("mosaic", "woodcut", "riverside", "starry-night")),
    ]
    side, lines = (380, 380), []
    for picture, styles in rows:
        large = picture.resize((800, 800), Image.Resampling.LANCZOS)
        lines.append(row({"": large} | {x: Stylizer(x)(large) for x in styles}, side))
    Image.fromarray(np.vstack(lines)).save(PICTURES / "gallery.jpg", quality=82)


def clip() -> None:
    """A camera that pans, turns and zooms over a photo and comes back, beside its painting."""
    frames = []
    for angle in np.linspace(0, 2 * np.pi, 30, endpoint=False):
        middle, reach = 235 + 25 * np.sin(angle), 185 + 18 * np.cos(angle)
        turned = ASTRONAUT.rotate(3 * np.sin(angle), Image.Resampling.BICUBIC)
        box = middle - reach, 20, middle + reach, 20 + 1.5 * reach
        frames.append(turned.resize((360, 270), Image.Resampling.LANCZOS, box))
    pairs = zip(frames, Stylizer("starry-night").stream(frames), strict=True)
    first, *rest = (Image.fromarray(np.hstack(pair)) for pair in pairs)
    first.save(PICTURES / "clip.webp", append_images=rest, duration=80, loop=0, quality=45)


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
    gallery(Path(sys.argv[1]))
    clip()
    compare(COFFEE, size=300).save(PICTURES / "styles.jpg", quality=80)
    wide, square = (360, 240), (320, 320)
    painting = Stylizer(NIGHT)(COFFEE)
    sheet("result", {"photo": COFFEE, "style": NIGHT, "result": painting}, (510, 340))
    steps = {f"--strength {s}": Stylizer(NIGHT, strength=s)(COFFEE) for s in (0, 0.3, 0.7, 1)}
    sheet("strength", steps, wide)
    pairs = ((1, 0), (2, 1), (1, 2), (0, 1))
    mixes = {
        f"--weights {a} {b}": Stylizer([NIGHT, "mosaic"], weights=[a, b])(ASTRONAUT)
        for a, b in pairs
    }
    sheet("mix", mixes, square)
    left = np.indices(ASTRONAUT.size)[1] < 224
    regions = {
        "the mask": Image.fromarray(left).convert("RGB"),
        "one mask": Stylizer(NIGHT, mask=left)(ASTRONAUT),
        "a mask for each style": Stylizer([NIGHT, "mosaic"], mask=[left, ~left])(ASTRONAUT),
    }
    sheet("mask", regions, square)
    kept = Stylizer(NIGHT, keep_colors=True)(COFFEE)
    sheet("keep-colors", {"photo": COFFEE, "default": painting, "--keep-colors": kept}, wide)
    strokes = {f"--stroke {s}": Stylizer(NIGHT, stroke=s)(ASTRONAUT) for s in ("auto", 1.5, 2.5)}
    sheet("stroke", strokes, (440, 440))
    details = {f"--detail {x}": Stylizer(NIGHT, detail=x)(ASTRONAUT) for x in (0, 0.5, 1)}
    sheet("detail", details, (440, 440))
    small = Image.new("RGB", COFFEE.size, "white")
    small.paste(Stylizer(NIGHT, size=300)(COFFEE), (150, 100))
    sheet("size", {"default": painting, "--size 300": small}, wide)
    photo_mode()
    art = Stylizer(NIGHT, reversible=True)(ASTRONAUT)
    again = Stylizer("impasto").restyle(art)
    sheet("reversible", {"--reversible": art, "restore": restore(art), "restyle": again}, square)
    for name in ("two-stage", "end-to-end"):
        model = ROOT / "models" / name
        art = Stylizer(NIGHT, model=model, reversible=True)(ASTRONAUT)
        again = Stylizer(COFFEE, model=model).restyle(art)
        sheet(name, {name: art, "restore": restore(art, model=model), "restyle": again}, square)
    ways = dict.fromkeys(("brushwork", "fast", "best", "gatys"))
    ways["wct"] = ROOT / "models" / "two-stage"
    small = ImageOps.fit(ROCKET, (320, 256))
    slow = {way: Stylizer(NIGHT, method=way, model=model)(small) for way, model in ways.items()}
    sheet("methods", slow, small.size)


if __name__ == "__main__":
    main()
