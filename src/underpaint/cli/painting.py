"""The options that the commands which paint share."""

import argparse
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path
from typing import Any

from underpaint.cli.terminal import say
from underpaint.media.pictures import upright_size
from underpaint.painting.options import Options
from underpaint.painting.painter import prepare
from underpaint.runtime.model import load_model
from underpaint.stylizer import Stylizer


def add_painting(parser: argparse.ArgumentParser, leave_out: Sequence[str] = ()) -> None:
    parser.add_argument(
        "-s",
        "--style",
        action="append",
        required=True,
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


def stylizer_from(arguments: argparse.Namespace, first: Path, **others: Any) -> Stylizer:
    """While the style is analysed, another thread compiles the network for the `first` input."""
    options = {option.name: getattr(arguments, option.name) for option in fields(Options)}
    settings = Options(**options)
    model = load_model(arguments.model, settings.mode)
    given = {name: getattr(arguments, name) for name in ("weights", "mask", "style_mask")}
    with ThreadPoolExecutor(1) as pool:
        # Any fault in that input is reported when its turn comes.
        pool.submit(lambda: prepare(model, settings, upright_size(first)))
        return Stylizer(arguments.style, model=model, **given, **options, **others)


def disclose(locked: bool) -> None:
    who = "anyone with it and the passphrase" if locked else "ANYONE who gets it"
    say(f"note: this painting holds the whole photo, and {who} can restore that")
