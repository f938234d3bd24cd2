"""underpaint styles, underpaint save-style"""

import argparse
from pathlib import Path

from underpaint.cli.terminal import Commands, add_output, printable
from underpaint.media.outputs import Inputs, plan_file
from underpaint.style.style import SUFFIX, Style, names


def register(commands: Commands) -> None:
    commands.add_parser("styles", help="list the shipped styles").set_defaults(run=show)
    parser = commands.add_parser("save-style", help="save a picture's style, for use as --style")
    parser.add_argument("picture", type=Path)
    add_output(parser, f"a name that ends in {SUFFIX} (default: the picture's)")
    parser.add_argument("--mask", help="use only the region where it is white")
    parser.add_argument("--model", metavar="DIR", help="the model that will use it")
    parser.set_defaults(run=save)


def show(_: argparse.Namespace) -> None:
    for name in names():
        print(f"{name:14}{Style.of(name).about}")


def save(arguments: argparse.Namespace) -> None:
    target = plan_file(arguments.picture, arguments.output, "", SUFFIX)
    inputs = Inputs([arguments.picture, arguments.mask, arguments.model])
    with inputs.guard(target, arguments.overwrite):
        Style.of(arguments.picture, arguments.model, arguments.mask).save(target)
    print(printable(target))
