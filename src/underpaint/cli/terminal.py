"""Messages and progress bars, all on standard error."""

import argparse
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
lazy import getpass

lazy from tqdm import tqdm

from underpaint.cli.flags import Parser
from underpaint.errors import UnderpaintError
from underpaint.media.clips import Progress

type Commands = argparse._SubParsersAction[Parser]

PASSPHRASE = "UNDERPAINT_PASSPHRASE"


def printable(text: object) -> str:
    """The text with line breaks and escape codes spelled out, as a file's name may hold them."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(text: str) -> None:
    """Print one line on standard error. On a terminal, any progress bar is cleared first."""
    with suppress(OSError):  # the terminal may have closed
        print("\r\x1b[K" * sys.stderr.isatty() + printable(text), file=sys.stderr)


class Notes(logging.Handler):
    """Prints each note once, though its file may be read again."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage()) not in self._said:
            self._said.add(note)
            say(f"note: {note}")


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    """A callback that draws a bar, from its first call on and only on a terminal."""
    bars: list[Any] = []
    with ExitStack() as stack:

        def report(done: int, total: int | None) -> None:
            if not bars:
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
    """The passphrase, from the environment or the keyboard: other users could read a flag's."""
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
