"""underpaint stylize, underpaint translate"""

import argparse
from fractions import Fraction
from pathlib import Path

from underpaint.cli.flags import add_flags, from_flags
from underpaint.cli.painting import (
    add_hider,
    add_painting,
    disclose,
    files_of,
    stylizer_from,
)
from underpaint.cli.terminal import (
    Commands,
    add_output,
    add_passphrase,
    passphrase,
    printable,
    progress_bar,
    say,
)
from underpaint.errors import UnderpaintError
from underpaint.media.outputs import Inputs, Job, label_for, plan
from underpaint.options import ClipOptions, Options
from underpaint.stylizer import Stylizer
from underpaint.video.jobs import check_options


def register(commands: Commands) -> None:
    stylize = commands.add_parser("stylize", help="paint pictures, animations and videos")
    add_painting(stylize)

    translate = commands.add_parser("translate", help="run a model that has one look, such as CUT")
    translate.add_argument("--model", metavar="DIR", required=True, help="its model folder")
    add_flags(translate, Options(), leave_out=("mode", "method", "steps"))
    translate.set_defaults(style=[], weights=None, mask=[], style_mask=[])

    for parser in (stylize, translate):
        parser.add_argument(
            "inputs", nargs="+", type=Path, metavar="INPUT", help="files or folders"
        )
        add_output(parser, "a file, or a folder/ (default: INPUT-STYLE in the current folder)")
        add_flags(parser, ClipOptions(), leave_out=["fps"])
        parser.add_argument("--fps", type=rate, help="rate of a folder of frames (default: 25)")
        parser.add_argument(
            "--reversible",
            action="store_true",
            help="hide the photo in the painting, for restore and restyle",
        )
        add_passphrase(parser)
        add_hider(parser)
        parser.add_argument("--device", help="cuda, cuda:1 or mps, with the train extra")
        parser.set_defaults(run=run)


def rate(text: str) -> Fraction:
    try:
        return Fraction(text)
    except ZeroDivisionError as error:
        raise ValueError from error


def run(arguments: argparse.Namespace) -> int:
    if (arguments.passphrase or arguments.hider) and not arguments.reversible:
        raise UnderpaintError("--passphrase or --hider needs --reversible, which hides the photo")
    suffix = ".png" if arguments.reversible else None
    jobs, strays = plan(arguments.inputs, arguments.output, label_for(arguments.style), suffix)
    inputs = Inputs([*arguments.inputs, *files_of(arguments)])
    for job in jobs:
        check_options(job, from_flags(arguments, ClipOptions()))
    is_single = [job.source for job in jobs] == arguments.inputs[:1]
    if is_single:
        jobs[0].check(inputs, arguments.overwrite)  # before the time that a style takes
    secret = passphrase(arguments, twice=True) if arguments.reversible else None
    sources = [job.source for job in jobs]
    stylizer = stylizer_from(arguments, sources, reversible=arguments.reversible, passphrase=secret)
    for stray in strays:
        say(f"note: {stray}: skipped, as it is not a picture or video")
    failed = 0
    with progress_bar("file") as progress:
        for done, job in enumerate(jobs):
            if not is_single:
                progress(done, len(jobs))
            failed += not _paint(stylizer, job, inputs, arguments)
    if arguments.reversible and failed < len(jobs):
        disclose(locked=bool(secret))
    if not is_single:
        say(f"{len(jobs) - failed} painted, {failed} failed, {len(strays)} skipped")
    return int(failed > 0)


def _paint(stylizer: Stylizer, job: Job, inputs: Inputs, arguments: argparse.Namespace) -> bool:
    try:
        with job.guard(inputs, arguments.overwrite), progress_bar("frame") as progress:
            stylizer.run(job, from_flags(arguments, ClipOptions()), progress)
    except UnderpaintError as error:
        say(f"underpaint: {error}")
        return False
    print(printable(job.target))
    return True
