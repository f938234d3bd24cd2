"""underpaint train, export and import-ccpl"""

import argparse
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from underpaint.cli.terminal import Commands, printable, say
from underpaint.errors import UnderpaintError
from underpaint.extra import require_extra

CCPL_FILES = {
    "vgg": "vgg_normalised.pth",
    "sct": "sct_iter_160000.pth.tar",
    "decoder": "decoder_iter_160000.pth.tar",
}


def register(commands: Commands) -> None:
    # With no prefix of its own, this parser leaves every flag to the preset's.
    parser = commands.add_parser(
        "train", help="train a model (needs the train extra)", prefix_chars="\0", add_help=False
    )
    parser.add_argument("words", nargs="*")
    parser.set_defaults(run=train)
    parser = commands.add_parser("export", help="turn a training run into a model folder")
    parser.add_argument("folder", type=Path, metavar="RUN")
    parser.add_argument("-o", "--output", type=Path, help="a new folder (default: RUN/model-STEP)")
    parser.set_defaults(run=export)
    parser = commands.add_parser("import-ccpl", help="make a model from the CCPL authors' files")
    for name, example in CCPL_FILES.items():
        parser.add_argument(f"--{name}", type=Path, required=True, help=f"such as {example}")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    parser.set_defaults(run=import_ccpl)


def train(arguments: argparse.Namespace) -> None:
    require_extra()
    import tyro
    from tqdm import tqdm

    from underpaint.lab.loop import Run
    from underpaint.lab.machine import Machine
    from underpaint.lab.registry import PRESETS

    name, *words = arguments.words or ["--help"]
    if name in ("-h", "--help"):
        print("usage: underpaint train PRESET --content DIR --style DIR --out RUN [options]\n")
        print("\n".join(f"  {key:19}{preset.__doc__}" for key, preset in PRESETS.items()))
        print("\n`underpaint train PRESET --help` lists the options.")
        return
    if name not in PRESETS:
        raise UnderpaintError(f"{name}: not a preset; choose from {', '.join(PRESETS)}")
    preset = PRESETS[name]()
    flat: Any = tyro.conf.arg(name="")

    @dataclass
    class Command:
        """Train a model. The same command again resumes it."""

        content: Path
        """A folder of photos; for CUT, of the source kind."""
        style: Path
        """A folder of styles, or one; for CUT, of the target kind."""
        out: Path
        """The run's folder: checkpoint, loss log and sample sheets."""
        start_from: Path | None = None
        """A run or a model folder to take the first weights from."""
        machine: Annotated[Machine, flat] = field(default_factory=Machine)
        settings: Annotated[type(preset), flat] = preset  # type: ignore[valid-type]

    words = [re.sub(r"^--method\b", "--transform", word) for word in words]
    command = tyro.cli(Command, prog=f"underpaint train {name}", args=words)
    run = Run(command.settings, command.content, command.style, command.out, command.machine, command.start_from)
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
    from underpaint.lab.export import export

    _tell(*export(arguments.folder, arguments.output))


def import_ccpl(arguments: argparse.Namespace) -> None:
    require_extra()
    from underpaint.lab.methods.sctnet.importing import import_ccpl

    files = arguments.vgg, arguments.sct, arguments.decoder
    _tell(arguments.output, import_ccpl(*files, arguments.output))


def _tell(folder: Path, differences: dict[str, float]) -> None:
    say(
        "largest difference from torch: "
        + ", ".join(f"{k} {v:.1e}" for k, v in differences.items())
    )
    print(printable(folder))
