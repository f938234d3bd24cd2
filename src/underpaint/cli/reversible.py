"""underpaint restore, restyle and inspect"""

import argparse
from pathlib import Path

from underpaint.cli.painting import (
    add_hider,
    add_metadata,
    add_painting,
    disclose,
    files_of,
    stylizer_from,
)
from underpaint.cli.terminal import Commands, add_output, add_passphrase, passphrase, printable
from underpaint.media.outputs import Inputs, label_for, plan_file
from underpaint.media.saving import format_for
lazy from underpaint.reversible import check_format, inspect, restore


def register(commands: Commands) -> None:
    back = commands.add_parser("restore", help="get the photo back from a reversible picture")
    again = commands.add_parser("restyle", help="paint a reversible picture's photo anew")
    look = commands.add_parser("inspect", help="tell whether a picture holds a photo")
    back.add_argument("--model", metavar="DIR", help="the trained model that hid it, if one did")
    add_painting(again, style_required=False)
    add_hider(again)
    add_metadata(again)
    again.add_argument(
        "--via-photo",
        action="store_true",
        help="with a trained model, paint the restored photo and not the hidden feature",
    )
    for parser, run in ((back, run_restore), (again, run_restyle), (look, run_inspect)):
        parser.add_argument("picture", type=Path)
        parser.set_defaults(run=run)
    for parser in (back, again):
        add_output(parser, "a file, or a folder/ (default: a .png in the current folder)")
        add_passphrase(parser)


def run_restore(arguments: argparse.Namespace) -> None:
    picture, model = arguments.picture, arguments.model
    format_for(target := plan_file(picture, arguments.output, "restored", ".png"))
    with Inputs([picture, model]).guard(target, arguments.overwrite):
        restore(picture, passphrase(arguments), model=model).save(target)
    print(printable(target))


def run_restyle(arguments: argparse.Namespace) -> None:
    picture = arguments.picture
    check_format(target := plan_file(picture, arguments.output, label_for(arguments.style), ".png"))
    with Inputs([picture, *files_of(arguments)]).guard(target, arguments.overwrite):
        secret = passphrase(arguments)
        stylizer = stylizer_from(arguments, [picture], reversible=True, passphrase=secret)
        stylizer.restyle(picture, via_photo=arguments.via_photo).save(target)
    print(printable(target))
    disclose(locked=bool(secret))


def run_inspect(arguments: argparse.Namespace) -> None:
    name, hidden = printable(arguments.picture), inspect(arguments.picture)
    if hidden is None:
        print(f"{name}: nothing hidden here")
        return
    copy = "fine copy" if hidden.fine else "small copy only"
    lock = "locked with a passphrase" if hidden.locked else "not locked: anyone can restore it"
    old = "; format 1, of which a crop can give the photo away: restyle it" * (hidden.version == 1)
    width, height = hidden.size
    print(f"{name}: holds a photo ({copy}, {width}x{height}, {hidden.psnr} dB); {lock}{old}")
