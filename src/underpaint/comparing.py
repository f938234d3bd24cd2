"""A contact sheet: pictures in many styles, to choose among them."""

import logging
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from underpaint.errors import UnderpaintError
from underpaint.keywords import as_list
from underpaint.media.arrays import Pixels, resize, size_of
from underpaint.media.clips import Progress
from underpaint.media.files import clip_path
from underpaint.media.pictures import Source, name_of
from underpaint.media.saving import Picture
from underpaint.media.sheets import contact_sheet, layout_for
from underpaint.models.model import load_model
from underpaint.options import Options, Time
from underpaint.previews import still_of
from underpaint.render import faces
from underpaint.style.style import Style, is_collection, is_lut, names, styles_in
from underpaint.stylizer import Stylizer
from underpaint.watermark.wiping import wipe

SIZE = 400
THREADS = 4  # at most; each holds a style's atlas

log = logging.getLogger(__name__)


def compare(
    pictures: Source | Sequence[Source],
    styles: Source | Style | Sequence[Source | Style] | None = None,
    *,
    at: Time = 0,
    size: int = SIZE,
    progress: Progress | None = None,
    **options: Any,
) -> Picture:
    """One labelled sheet of the pictures as they are, and then in each style.

    Args:
        pictures: One or several. Of a clip, the frame at the time `at` is taken.
        styles: Styles, or folders of them; by default all the shipped ones. A file in a folder
            that cannot be used is left out, with a warning.
        size: The most pixels on the longer side of each painting.
        progress: Hears the styles done, and how many there are.
        options: As for `Stylizer`.
    """
    fitting = Options(size=size, enlarge=options.pop("enlarge", False))
    stills = map(wipe, _stills(_listed(pictures, "pictures"), at))
    photos = [resize(x, fitting.result_size(size_of(x))) for x in stills]
    looks = _looks(names() if styles is None else _listed(styles, "styles"))
    layout_for(list(map(size_of, photos)), len(looks) + 1)  # one too large is refused now
    if options.get("model") is not None:  # so that it is compiled once
        options["model"] = load_model(options["model"])
    paint = partial(_paintings, photos, options)
    cells = [("original", photos)]
    threads = min(os.process_cpu_count() or 1, THREADS)
    with ThreadPoolExecutor(threads, initializer=faces.remembered.set, initargs=({},)) as pool:
        for done, paintings in enumerate(pool.map(paint, *zip(*looks, strict=True)), 1):
            if paintings:
                cells.append((_label(looks[done - 1][0], done), paintings))
            if progress:
                progress(done, len(looks))
    if len(cells) == 1:
        raise UnderpaintError("none of these styles can be used")
    return Picture(contact_sheet(cells))


def _stills(pictures: list[Source], at: Time) -> Iterator[Pixels]:
    """Among clips, still pictures ignore `at`. By themselves, they refuse it."""
    moves = [clip_path(picture) is not None for picture in pictures]
    for picture, is_clip in zip(pictures, moves, strict=True):
        yield still_of(picture, at if is_clip or not any(moves) else 0)


def _paintings(
    photos: list[Pixels], options: dict[str, Any], style: Source | Style, is_from_folder: bool
) -> list[Pixels]:
    """The photos in one style. A folder's unusable file gives none, and a warning."""
    found = None
    try:
        stylizer = Stylizer(found := Style.of(style), **options)
    except UnderpaintError as error:
        # Once a style is read, the options are at fault; but a LUT takes fewer than a picture.
        if not is_from_folder or (found and not is_lut(found)):
            raise
        log.warning("%s%s; it was left out", f"{style}: " if found else "", error)
        return []
    return list(map(stylizer.paint, photos))


def _listed(given: Any, what: str) -> list[Any]:
    if not (found := as_list(given)):
        raise UnderpaintError(f"no {what} were given")
    return found


def _looks(styles: Sequence[Any]) -> list[tuple[Source | Style, bool]]:
    """Each style, and whether it was found in a folder."""
    looks: list[tuple[Source | Style, bool]] = []
    for x in styles:
        looks += [(path, True) for path in styles_in(Path(x))] if is_collection(x) else [(x, False)]
    return looks


def _label(style: Any, number: int) -> str:
    return Path(name_of(style, f"style {number}")).name
