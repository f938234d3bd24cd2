"""underpaint compare"""

import argparse
from pathlib import Path

from underpaint.cli.flags import add_flags
from underpaint.cli.terminal import Commands, add_output, printable, progress_bar
from underpaint.media.outputs import Inputs, media_in, plan_file
from underpaint.media.saving import format_for
from underpaint.options import Options, options_in
lazy from underpaint.comparing import compare


def register(commands: Commands) -> None:
    parser = commands.add_parser("compare", help="make a contact sheet of photos in many styles")
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="files or folders")
    parser.add_argument(
        "-s",
        "--style",
        action="append",
        help="a style, or a folder of them; repeat it for more (default: all the shipped ones)",
    )
    parser.add_argument(
        "--at", default=0, metavar="TIME", help="which frame of a clip (default: 0)"
    )
    parser.add_argument(
        "--size",
        type=int,
        default=argparse.SUPPRESS,
        help="the longer side of each painting, in pixels (default: 400)",
    )
    add_flags(parser, Options(), leave_out=("size", "panorama", "invert_mask"))
    add_output(parser, "a file, or a folder/ (default: INPUT-styles.jpg in the current folder)")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    format_for(target := plan_file(arguments.inputs[0], arguments.output, "styles", ".jpg"))
    inputs = Inputs([*arguments.inputs, *(arguments.style or [])])
    pictures, options = media_in(arguments.inputs)[0], options_in(arguments)
    with inputs.guard(target, arguments.overwrite), progress_bar("style") as progress:
        sheet = compare(pictures, arguments.style, at=arguments.at, progress=progress, **options)
        sheet.save(target)
    print(printable(target))
