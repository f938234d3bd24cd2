"""underpaint evaluate, underpaint reproduce"""

import argparse
from importlib import import_module
from pathlib import Path

from underpaint.cli.flags import add_flags
from underpaint.cli.painting import add_hider, chosen
from underpaint.cli.terminal import Commands, progress_bar, say
from underpaint.errors import UnderpaintError
from underpaint.extra import require_extra
from underpaint.models.model import load_model
from underpaint.options import Options
lazy from underpaint.lab.evaluation import report
lazy from underpaint.lab.evaluation.cases import Protocol, cases, media_in
lazy from underpaint.lab.evaluation.results import ModelResults, SavedResults
lazy from underpaint.lab.evaluation.reversal import NaiveBaseline, ReversalEvaluator, Steganography
lazy from underpaint.lab.evaluation.scoring import Evaluator, StyleEvaluator
lazy from underpaint.lab.studies.runner import Runner

STUDIES = (
    "ccpl-table-1",
    "ccpl-table-2",
    "ccpl-table-3",
    "ccpl-figure-8",
    "ccpl-normalised",
    "ccpl-cut",
    "hiding-table-1",
    "hiding-tables-2-to-5",
    "hiding-figure-10",
)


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
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--side", type=int, help="cut everything to a square of this size")
    size.add_argument("--area", type=float, metavar="MP", help="scale inputs to these megapixels")
    parser.add_argument("--frames", type=int, help="of each clip (default: 50)")
    parser.add_argument("--every", type=int, help="compare from every Nth frame")
    parser.add_argument(
        "--reversal",
        choices=("hidden", "via-photo", "naive"),
        help="score restoring and restyling: from what was hidden, from the restored photo, "
        "or by painting the painting again",
    )
    add_flags(parser, Options(), leave_out=set(vars(Options())) - {"method", "steps"})
    add_hider(parser)
    parser.set_defaults(run=evaluate)

    parser = commands.add_parser("reproduce", help="train and score the models of a paper's table")
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--data", type=Path, required=True, help="laid out as the docs say")
    parser.add_argument("--out", type=Path, required=True, help="for the runs; it resumes there")
    parser.add_argument("--published", action="store_true", help="the paper's full schedules")
    parser.add_argument("--models", type=Path, help="finished two-stage and end-to-end models")
    parser.set_defaults(run=reproduce)


def evaluate(arguments: argparse.Namespace) -> None:
    require_extra()
    inputs = media_in(arguments.content) + media_in(arguments.clips, clips=True)
    way = arguments.reversal
    if not inputs:
        raise UnderpaintError("give --content, --clips or both")
    if way and (arguments.clips or arguments.results or not arguments.style):
        raise UnderpaintError("--reversal takes --content and --style, and no clips or results")
    if arguments.hider and way in (None, "naive"):
        raise UnderpaintError("--hider needs --reversal hidden or via-photo")
    if arguments.results and (arguments.steady or chosen(arguments, "method", "steps")):
        raise UnderpaintError(
            "--results are painted already, so take no --steady, --method or --steps"
        )
    if not arguments.clips and (arguments.steady or chosen(arguments, "frames", "every")):
        raise UnderpaintError("--steady, --frames and --every need --clips")
    protocol = Protocol(**chosen(arguments, "side", "area", "frames", "every"))
    found = cases(inputs, media_in(arguments.style), protocol, arguments.every_pair)
    options = {name: load_model(x) for name, x in chosen(arguments, "hider").items()}
    options |= chosen(arguments, "method", "steps")
    options["model"] = load_model(arguments.model, arguments.mode)
    evaluator: Evaluator
    if way:
        evaluator = ReversalEvaluator(
            NaiveBaseline(**options)
            if way == "naive"
            else Steganography(way == "via-photo", **options)
        )
    elif arguments.results:
        evaluator = StyleEvaluator(SavedResults(arguments.results), painterly=True)
    else:
        evaluator = StyleEvaluator(ModelResults(steady=arguments.steady, **options), painterly=True)
    with progress_bar("case") as progress:
        means = report.evaluate(found, evaluator, arguments.output, progress)
    print(report.table({"Mean": means}), end="")


def reproduce(arguments: argparse.Namespace) -> None:
    require_extra()
    paper, name = arguments.study.replace("-", "_").split("_", 1)
    study = getattr(import_module(f"underpaint.lab.studies.{paper}"), name)
    runner = Runner(arguments.data, arguments.out, arguments.published, say, arguments.models)
    print(study(runner), end="")
