"""underpaint evaluate, underpaint reproduce"""

import argparse
from pathlib import Path

from underpaint.cli.terminal import Commands, progress_bar, say
from underpaint.cli.training import require_extra
from underpaint.errors import UnderpaintError

STUDIES = ("ccpl-table-1", "ccpl-table-2", "ccpl-table-3", "ccpl-figure-8", "ccpl-cut")


def register(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="score a model, or another tool's results")
    for flag, help in (
        ("--content", "photos, or folders of them"),
        ("--clips", "videos or folders of frames, or folders of those"),
        ("--style", "styles, or folders of them; each input takes the next in turn"),
    ):
        parser.add_argument(flag, type=Path, nargs="+", default=[], metavar="PATH", help=help)
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--mode", choices=("art", "photo"), help="a shipped model (default: art)")
    subject.add_argument("--model", type=Path, metavar="DIR", help="a model folder")
    subject.add_argument("--results", type=Path, metavar="DIR", help="files named INPUT-STYLE")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    parser.add_argument("--every-pair", action="store_true", help="each input in every style")
    parser.add_argument("--steady", action="store_true", help="steady clips, as stylize does")
    parser.add_argument("--side", type=int, help="cut everything to a square of this size")
    parser.add_argument("--frames", type=int, default=50, help="of each clip (default: 50)")
    parser.add_argument("--every", type=int, default=1, help="compare from every Nth frame")
    parser.set_defaults(run=evaluate)

    parser = commands.add_parser("reproduce", help="train and score the models of a paper's table")
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--data", type=Path, required=True, help="laid out as docs/ccpl.md says")
    parser.add_argument("--out", type=Path, required=True, help="for the runs; it resumes there")
    parser.add_argument("--published", action="store_true", help="the paper's full schedules")
    parser.set_defaults(run=reproduce)


def evaluate(arguments: argparse.Namespace) -> None:
    require_extra()
    from underpaint.lab.evaluation import report
    from underpaint.lab.evaluation.cases import Protocol, cases, media_in
    from underpaint.lab.evaluation.subjects import Painting, Written
    from underpaint.runtime.model import load_model

    inputs = media_in(arguments.content) + media_in(arguments.clips, clips=True)
    if not inputs:
        raise UnderpaintError("give --content, --clips or both")
    protocol = Protocol(arguments.side, arguments.frames, arguments.every)
    found = cases(inputs, media_in(arguments.style), protocol, arguments.every_pair)
    subject = (
        Written(arguments.results)
        if arguments.results
        else Painting(load_model(arguments.model, arguments.mode), arguments.steady)
    )
    with progress_bar("case") as progress:
        means = report.evaluate(found, subject, arguments.output, progress)
    print(report.table({"Mean": means}), end="")


def reproduce(arguments: argparse.Namespace) -> None:
    require_extra()
    from underpaint.lab.studies import ccpl
    from underpaint.lab.studies.bench import Bench

    study = getattr(ccpl, arguments.study.removeprefix("ccpl-").replace("-", "_"))
    print(study(Bench(arguments.data, arguments.out, arguments.published, say)), end="")
