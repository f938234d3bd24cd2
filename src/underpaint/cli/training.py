"""underpaint train, export and import-ccpl"""

import argparse
from functools import partial
from pathlib import Path

lazy from tqdm import tqdm

from underpaint.cli.flags import Parser, add_flags, from_flags
from underpaint.cli.terminal import Commands, printable, say
from underpaint.extra import require_extra
lazy from underpaint.lab.export import export as export_run
lazy from underpaint.lab.loop import Run
lazy from underpaint.lab.machine import Machine
lazy from underpaint.lab.methods.sctnet.importing import import_ccpl as import_files
lazy from underpaint.lab.registry import PRESETS

FOLDERS = {
    "--content": "a folder of photos; for CUT, of the source kind",
    "--style": "a folder of styles, or one; for CUT, of the target kind",
    "--out": "the run's folder: checkpoint, loss log and sample sheets",
}
CCPL_FILES = {
    "vgg": "vgg_normalised.pth",
    "sct": "sct_iter_160000.pth.tar",
    "decoder": "decoder_iter_160000.pth.tar",
}


def register(commands: Commands) -> None:
    commands.add_parser("train", help="train a model (needs the train extra)").define = _add_presets
    parser = commands.add_parser("export", help="turn a training run into a model folder")
    parser.add_argument("folder", type=Path, metavar="RUN")
    parser.add_argument("-o", "--output", type=Path, help="a new folder (default: RUN/model-STEP)")
    parser.set_defaults(run=export)
    parser = commands.add_parser("import-ccpl", help="make a model from the CCPL authors' files")
    for name, example in CCPL_FILES.items():
        parser.add_argument(f"--{name}", type=Path, required=True, help=f"such as {example}")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    parser.set_defaults(run=import_ccpl)


def _add_presets(parser: Parser) -> None:
    require_extra()
    parser.description = "Train a model. The same command again resumes it."
    parser.epilog = "`underpaint train PRESET --help` lists the options."
    parser.set_defaults(run=lambda _: parser.print_help())
    presets = parser.add_subparsers(metavar="PRESET", dest="preset")
    for name, preset in PRESETS.items():
        about = (preset.__doc__ or "").replace("%", "%%")
        presets.add_parser(name, help=about).define = partial(_add_settings, name)


def _add_settings(preset: str, parser: Parser) -> None:
    for flag, help in FOLDERS.items():
        parser.add_argument(flag, type=Path, required=True, metavar="PATH", help=help)
    help = "a run or a model folder to take the first weights from"
    parser.add_argument("--start-from", type=Path, metavar="PATH", help=help)
    add_flags(parser, Machine())
    add_flags(parser, PRESETS[preset]())
    parser.set_defaults(run=train)


def train(arguments: argparse.Namespace) -> None:
    settings = from_flags(arguments, PRESETS[arguments.preset]())
    folders = arguments.content, arguments.style, arguments.out
    run = Run(settings, *folders, from_flags(arguments, Machine()), arguments.start_from)
    is_first = run.fabric.is_global_zero
    with tqdm(
        total=run.settings.steps, initial=run.step, unit="step", disable=None if is_first else True
    ) as bar:

        def report(losses: dict[str, float]) -> None:
            bar.set_postfix(loss=f"{sum(losses.values()):.1f}", refresh=False)
            bar.update()

        run.train(report)
    for path in sorted(run.data.skipped):
        say(f"note: {path}: skipped, as it cannot be read")
    if is_first:
        say(f"{run.step} steps done; {len(run.data.skipped)} unreadable pictures skipped")


def export(arguments: argparse.Namespace) -> None:
    require_extra()
    _tell(*export_run(arguments.folder, arguments.output))


def import_ccpl(arguments: argparse.Namespace) -> None:
    require_extra()
    files = arguments.vgg, arguments.sct, arguments.decoder
    _tell(arguments.output, import_files(*files, arguments.output))


def _tell(folder: Path, differences: dict[str, float]) -> None:
    say(
        "largest difference from torch: "
        + ", ".join(f"{k} {v:.1e}" for k, v in differences.items())
    )
    print(printable(folder))
