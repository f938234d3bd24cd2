"""underpaint bench"""

import argparse
import tempfile
from itertools import chain
from pathlib import Path

from underpaint.cli.terminal import Commands
from underpaint.cli.training import has_extra


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="measure speed and memory on this machine")
    depth = parser.add_mutually_exclusive_group()
    depth.add_argument("--quick", action="store_true", help="leave out the whole commands")
    depth.add_argument("--large", action="store_true", help="add 100 MP and a long video")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from underpaint.bench import suites

    baseline = None
    if has_extra():
        from underpaint.lab.baseline import baseline as make_baseline

        baseline = make_baseline(512)
    with tempfile.TemporaryDirectory() as folder:
        rows = chain(
            suites.machine(),
            suites.arrays(baseline),
            () if arguments.quick else suites.commands(Path(folder), arguments.large),
            suites.sizes() if arguments.large else (),
        )
        for name, figure in rows:
            print(f"{name:46}{figure}", flush=True)
