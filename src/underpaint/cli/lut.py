"""underpaint lut"""

import argparse
from pathlib import Path

from underpaint.cli.painting import add_painting, files_of, stylizer_from
from underpaint.cli.terminal import Commands, add_output, printable, progress_bar, say
from underpaint.media.cube import SUFFIX
from underpaint.media.outputs import Inputs, label_for, plan_file
lazy from underpaint.render.lut import check_name


def register(commands: Commands) -> None:
    parser = commands.add_parser("lut", help="save a photographic look as a LUT for editors")
    parser.add_argument("input", type=Path, help="the picture, folder or clip that it is for")
    geometry = "size", "enlarge", "panorama"
    add_painting(parser, leave_out=("mode", "stroke", "detail", "method", "steps", *geometry))
    add_output(parser, f"a name that ends in {SUFFIX}, or a folder/ (default: INPUT-STYLE{SUFFIX})")
    parser.set_defaults(run=run, mode="photo")


def run(arguments: argparse.Namespace) -> None:
    target = plan_file(arguments.input, arguments.output, label_for(arguments.style), SUFFIX)
    check_name(target)
    inputs = Inputs([arguments.input, *files_of(arguments)])
    with inputs.guard(target, arguments.overwrite), progress_bar("frame") as progress:
        lut = stylizer_from(arguments, [arguments.input]).lut(arguments.input, progress)
        lut.save(target)
    print(printable(target))
    say(f"note: it differs from the full result by {lut.error:.1f} levels of 255 on average")
