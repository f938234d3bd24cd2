"""Messages and progress bars, all on standard error."""

import argparse
import getpass
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from underpaint.errors import UnderpaintError
from underpaint.media.clips import Progress

if TYPE_CHECKING:
    type Commands = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = Any

PASSPHRASE = "UNDERPAINT_PASSPHRASE"


def printable(text: object) -> str:
    """File names may hold line breaks and escape codes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(text: str) -> None:
    # On a terminal, first clear any progress bar; it draws itself again below.
    print("\r\x1b[K" * sys.stderr.isatty() + printable(text), file=sys.stderr)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"note: {record.getMessage()}")


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    """It appears at the first report, and only on a terminal."""
    bars: list[Any] = []
    with ExitStack() as stack:

        def report(done: int, total: int | None) -> None:
            if not bars:
                from tqdm import tqdm

                bar = tqdm(total=total, initial=done, unit=unit, disable=None, leave=False)
                bars.append(stack.enter_context(bar))
            bars[0].update(done - bars[0].n)

        yield report


def add_output(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("-o", "--output", help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")


def add_passphrase(parser: argparse.ArgumentParser) -> None:
    help = f"ask for the hidden photo's passphrase, unless {PASSPHRASE} holds it"
    parser.add_argument("--passphrase", action="store_true", help=help)


def passphrase(arguments: argparse.Namespace, twice: bool = False) -> str | None:
    """Never an argument's value, which other users and the shell's history could read."""
    secret = os.environ.get(PASSPHRASE)
    if secret or not arguments.passphrase:
        return secret or None
    try:
        secret = getpass.getpass("Passphrase: ")
        if secret and twice and getpass.getpass("Again: ") != secret:
            raise UnderpaintError("the two passphrases differ")
    except EOFError:
        secret = None
    if not secret:
        raise UnderpaintError(f"no passphrase was typed, and {PASSPHRASE} is not set")
    return secret
