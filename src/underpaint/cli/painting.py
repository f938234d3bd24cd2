"""The options that the commands which paint share."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from threading import Thread
from typing import Any

from underpaint.cli.flags import add_flags
from underpaint.cli.terminal import say
from underpaint.engines.openvino import KEPT_SIZES
from underpaint.errors import UnderpaintError
from underpaint.media.arrays import size_of
from underpaint.media.clips import PIPE
from underpaint.media.files import is_clip
from underpaint.media.pictures import upright_size
from underpaint.models.model import Model, load_model
from underpaint.options import Options, options_in
from underpaint.render.painter import prepare_still
from underpaint.style.style import mode_for
from underpaint.stylizer import Stylizer
lazy from underpaint.previews import frame_at
lazy from underpaint.video.pipeline import prepare_clip

LOOK_AHEAD = 16  # inputs whose sizes tell whether compiling for each would pay


def add_painting(
    parser: argparse.ArgumentParser,
    leave_out: Sequence[str] = (),
    style_required: bool = True,
    takes_folder: bool = False,
) -> None:
    parser.add_argument(
        "-s",
        "--style",
        action="append",
        default=[],
        required=style_required,
        help="a picture, a saved style, a .cube LUT or a name from `underpaint styles`; "
        "repeat it to mix styles" + "; a folder paints in each of its styles" * takes_folder,
    )
    parser.add_argument("--weights", type=float, nargs="+", metavar="W", help="each style's share")
    parser.add_argument(
        "--mask",
        action="append",
        default=[],
        help="a picture or clip: paint where it is white; one for each style gives each a region",
    )
    parser.add_argument(
        "--style-mask",
        action="append",
        default=[],
        help="use only this region of the style's picture; one for each style",
    )
    parser.add_argument("--model", metavar="DIR", help="a model folder from `underpaint export`")
    add_flags(parser, Options(), leave_out)


def add_metadata(parser: argparse.ArgumentParser) -> None:
    help = "keep a picture's date, author, copyright and camera, but never its position"
    parser.add_argument("--keep-metadata", action="store_true", help=help)


def add_hider(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--hider", metavar="DIR", help="a two-stage model to hide with, whichever model paints"
    )


def chosen(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that the command has, and that were given."""
    return {name: x for name in names if (x := getattr(arguments, name, None)) is not None}


def files_of(arguments: argparse.Namespace) -> list[str]:
    """The files that these flags name, which no output may replace."""
    models = chosen(arguments, "model", "hider").values()
    return [*arguments.style, *arguments.mask, *arguments.style_mask, *models]


def stylizer_from(arguments: argparse.Namespace, inputs: Sequence[Path], **others: Any) -> Stylizer:
    """The stylizer that the flags ask for. Meanwhile a thread compiles for the first input."""
    options = Options(**options_in(arguments))
    model = load_model(
        arguments.model, mode_for(others.get("style", arguments.style), options.mode)
    )
    if len(set(_sizes(inputs[:LOOK_AHEAD]))) > KEPT_SIZES:
        model = model.for_any_size()
    given = chosen(arguments, "weights", "mask", "style_mask", "hider", "device", "keep_metadata")
    if inputs and inputs[0] != PIPE and given.get("device", "cpu") == "cpu":
        Thread(target=_prepare, args=(model, options, inputs[0])).start()
    given |= {"style": arguments.style, **options_in(options), **others}
    return Stylizer(model=model, **given)


def _sizes(paths: Sequence[Path]) -> Iterator[tuple[int, int]]:
    """The sizes of the pictures among them. Any fault is reported when its file's turn comes."""
    for path in paths:
        with suppress(UnderpaintError):
            yield upright_size(path)


def _prepare(model: Model, options: Options, path: Path) -> None:
    with suppress(UnderpaintError):
        if is_clip(path):
            prepare_clip(model, options, size_of(frame_at(path, Fraction(0))))
        else:
            prepare_still(model, options, upright_size(path))


def disclose(locked: bool) -> None:
    who = "anyone with it and the passphrase" if locked else "ANYONE who gets it"
    say(f"note: this painting holds the whole photo, and {who} can restore that")
