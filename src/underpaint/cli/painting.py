"""The options that the commands which paint share."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from threading import Thread
from typing import Any

from underpaint.cli.terminal import say
from underpaint.errors import UnderpaintError
from underpaint.media.files import is_clip
from underpaint.media.pictures import upright_size
from underpaint.methods import DEFAULT_STEPS, METHODS
from underpaint.painting.options import Options
from underpaint.painting.painter import prepare, prepare_frames
from underpaint.previews import preview
from underpaint.runtime.engine import KEPT_SIZES
from underpaint.runtime.model import Model, load_model
from underpaint.stylizer import Stylizer

LOOK_AHEAD = 16  # inputs whose sizes tell whether compiling for each would pay


def add_painting(
    parser: argparse.ArgumentParser, leave_out: Sequence[str] = (), style_required: bool = True
) -> None:
    parser.add_argument(
        "-s",
        "--style",
        action="append",
        default=[],
        required=style_required,
        help="a picture, a saved style or a name from `underpaint styles`; repeat it to mix styles",
    )
    parser.add_argument("--weights", type=float, nargs="+", metavar="W", help="each style's share")
    parser.add_argument(
        "--mask",
        action="append",
        default=[],
        help="paint only where it is white; one for each style gives each a region",
    )
    parser.add_argument(
        "--style-mask",
        action="append",
        default=[],
        help="use only this region of the style's picture; one for each style",
    )
    parser.add_argument("--model", metavar="DIR", help="a model folder from `underpaint export`")
    add_options(parser, leave_out)


def add_method(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        choices=METHODS,
        help="best refines the fast painting for minutes; gatys and wct are as in their papers. "
        "These three need the train extra",
    )
    parser.add_argument("--steps", type=int, help=f"for best and gatys (default: {DEFAULT_STEPS})")


def add_hider(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--hider", metavar="DIR", help="a two-stage model to hide with, whichever model paints"
    )


def chosen(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that the command has, and that were given."""
    return {name: x for name in names if (x := getattr(arguments, name, None)) is not None}


def add_options(parser: argparse.ArgumentParser, leave_out: Sequence[str]) -> None:
    for option in fields(Options):
        flag, about = "--" + option.name.replace("_", "-"), option.metadata
        if option.name in leave_out:
            parser.set_defaults(**{option.name: option.default})
        elif about["type"] is bool:
            parser.add_argument(flag, action="store_true", help=about["help"])
        else:
            parser.add_argument(flag, default=option.default, **about)


def files_of(arguments: argparse.Namespace) -> list[str]:
    """What these options read."""
    return [*arguments.style, *arguments.mask, *arguments.style_mask]


def stylizer_from(arguments: argparse.Namespace, inputs: Sequence[Path], **others: Any) -> Stylizer:
    """While the style and the first input are read, another thread compiles the network."""
    options = {option.name: getattr(arguments, option.name) for option in fields(Options)}
    settings = Options(**options)
    model = load_model(arguments.model, settings.mode)
    if len(set(_sizes(inputs[:LOOK_AHEAD]))) > KEPT_SIZES:
        model = Model(model.folder, any_size=True)
    if inputs and not chosen(arguments, "device"):
        Thread(target=_prepare, args=(model, settings, inputs[0])).start()
    given = chosen(arguments, "weights", "mask", "style_mask", "hider", "method", "steps", "device")
    return Stylizer(arguments.style, model=model, **given, **options, **others)


def _sizes(paths: Sequence[Path]) -> Iterator[tuple[int, int]]:
    """Those of the pictures among them. Any fault is reported when its file's turn comes."""
    for path in paths:
        with suppress(UnderpaintError):
            yield upright_size(path)


def _prepare(model: Model, options: Options, path: Path) -> None:
    with suppress(UnderpaintError):
        if is_clip(path):
            prepare_frames(model.for_clips, options, preview(path).size)
        else:
            prepare(model, options, upright_size(path))


def disclose(locked: bool) -> None:
    who = "anyone with it and the passphrase" if locked else "ANYONE who gets it"
    say(f"note: this painting holds the whole photo, and {who} can restore that")
