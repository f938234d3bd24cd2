"""The command line. Only this package prints or exits."""

import argparse
import atexit
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
lazy from importlib.metadata import version

from underpaint.cli import (
    bench,
    compare,
    evaluation,
    lut,
    reversible,
    serve,
    styles,
    stylize,
    training,
)
from underpaint.cli.flags import Parser
from underpaint.cli.signals import interruptible
from underpaint.cli.terminal import Notes, say
from underpaint.errors import UnderpaintError

INTERRUPTED = 130


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"underpaint {version('underpaint')}")
        parser.exit()


def program() -> None:
    """Run `main` and exit at once, without Python's slow clean-up of OpenVINO."""
    status = None

    @atexit.register  # first, so that it runs last
    def leave() -> None:
        if status is not None:
            with suppress(OSError):  # the terminal may have closed
                sys.stdout.flush()
            os._exit(status)

    sys.exit(status := main())


def main(words: Sequence[str] | None = None) -> int:
    """Run a command, by default the process's own, and give its exit status."""
    parser = Parser(
        "underpaint", description="Paint any photo or video in the style of any picture."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (stylize, compare, serve, lut, reversible, styles, training, evaluation, bench):
        module.register(commands)
    # OpenVINO does without its model converter, which is slow to import and holds the telemetry.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    logger, notes = logging.getLogger("underpaint"), Notes()
    logger.addHandler(notes)
    try:
        with interruptible():
            arguments = parser.parse_args(words)
            return int(arguments.run(arguments) or 0)
    except UnderpaintError as error:
        say(f"underpaint: {error}")
        return 1
    except BrokenPipeError:  # the reader of the output has had enough, as `head` does
        return 1
    except MemoryError:
        say("underpaint: out of memory; --size makes the job smaller")
        return 1
    except KeyboardInterrupt:
        say("underpaint: interrupted; nothing unfinished was kept")
        return INTERRUPTED
    finally:
        logger.removeHandler(notes)
