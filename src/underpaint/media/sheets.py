"""Contact sheets: a grid of cells, each a row of pictures with a label beneath."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image
lazy from PIL import ImageDraw, ImageFont

from underpaint.media.arrays import Pixels, flatten, size_of, to_array
from underpaint.media.decoding import check_size

PAPER, INK = "#f4f2ee", "#222222"
ASPECT = 1.5  # that a sheet aims for
NARROWEST = 110  # pixels of a cell, for its label


@dataclass(frozen=True)
class Layout:
    columns: int
    gap: int
    """Between cells, and the size of the labels' type."""
    cell: tuple[int, int]
    """The width and height of a cell's pictures together."""
    pitch: tuple[int, int]
    size: tuple[int, int]


def layout_for(sizes: Sequence[tuple[int, int]], cells: int) -> Layout:
    """For cells with pictures of these sizes. Raises `UnderpaintError` if it is too large."""
    gap = max(max(map(max, sizes)) // 22, 12)
    width = max(sum(x + gap // 4 for x, _ in sizes) - gap // 4, NARROWEST)
    height = max(y for _, y in sizes)
    across, down = width + gap, height + 2 * gap

    def fault(columns: int) -> float:
        rows = math.ceil(cells / columns)
        return abs(math.log(columns * across / (rows * down) / ASPECT)) + 3 * rows * columns / cells

    columns = min(range(1, cells + 1), key=fault)
    size = columns * across + gap, math.ceil(cells / columns) * down + gap
    check_size(size, "the sheet")
    return Layout(columns, gap, (width, height), (across, down), size)


def contact_sheet(cells: Sequence[tuple[str, Sequence[Pixels]]]) -> Pixels:
    """From labels with their pictures, whose sizes are the same in every cell."""
    layout = layout_for(list(map(size_of, cells[0][1])), len(cells))
    sheet, gap = Image.new("RGB", layout.size, PAPER), layout.gap
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(gap)
    for number, (label, pictures) in enumerate(cells):
        row, column = divmod(number, layout.columns)
        left, bottom = gap + column * layout.pitch[0], gap + row * layout.pitch[1] + layout.cell[1]
        label = " ".join(label.encode(errors="replace").decode().split())
        while font.getlength(label) > layout.cell[0]:
            label = label[:-2] + "…"
        pen.text((left, bottom + gap // 6), label, INK, font)
        for pixels in pictures:
            sheet.paste(Image.fromarray(flatten(pixels)), (left, bottom - len(pixels)))
            left += pixels.shape[1] + gap // 4
    return to_array(sheet)
