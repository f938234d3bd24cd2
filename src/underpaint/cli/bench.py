"""underpaint bench"""

import argparse
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
lazy import tempfile

from underpaint.cli.terminal import Commands
from underpaint.errors import UnderpaintError
from underpaint.extra import has_extra
lazy from underpaint.bench import suites
lazy from underpaint.bench.features import features
lazy from underpaint.bench.studio import studio
lazy from underpaint.lab.methods.sctnet.baseline import baseline
lazy from underpaint.lab.timings import features as torch_features


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="measure speed and memory on this machine")
    depth = parser.add_mutually_exclusive_group()
    depth.add_argument("--quick", action="store_true", help="leave out the whole commands")
    depth.add_argument("--large", action="store_true", help="add 100 MP, 4K and a long video")
    depth.add_argument("--features", action="store_true", help="each feature, by API and command")
    depth.add_argument("--studio", action="store_true", help="only the page (needs the dev extra)")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if arguments.studio:
        if not (find_spec("playwright") and find_spec("httpx")):
            raise UnderpaintError("this needs the dev extra: pip install '.[dev]' in a checkout")
        return _print(studio)
    if arguments.features:
        return _print(lambda folder: features(folder, torch_features if has_extra() else None))
    return _print(
        lambda folder: chain(
            suites.machine(),
            suites.arrays(baseline(512) if has_extra() else None),
            suites.live(),
            () if arguments.quick else suites.commands(folder, arguments.large),
            suites.sizes() if arguments.large else (),
        )
    )


def _print(rows: Callable[[Path], Iterable[tuple[str, str]]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, figure in rows(Path(folder)):
            print(f"{name:50} {figure}", flush=True)
