"""underpaint serve"""

import argparse
import threading
from contextlib import suppress
from pathlib import Path
lazy import webbrowser

from underpaint.cli.terminal import Commands, say
lazy from underpaint.studio.server import site


def register(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="open the studio in a browser")
    parser.add_argument("--host", default="127.0.0.1", help="to listen on (default: this machine)")
    parser.add_argument("--port", type=int, default=0, help="(default: a free one)")
    parser.add_argument(
        "--max-upload", type=int, default=2000, metavar="MB", help="(default: 2000)"
    )
    parser.add_argument(
        "--styles",
        type=Path,
        default=Path("~/.underpaint/styles"),
        metavar="FOLDER",
        help="for the styles that you choose to keep (default: %(default)s)",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    styles, limit = arguments.styles.expanduser(), arguments.max_upload * 10**6
    with suppress(KeyboardInterrupt), site(styles, arguments.host, arguments.port, limit) as studio:
        print(studio.url, flush=True)
        say("The studio is open at that address. Ctrl-C closes it, and removes its files.")
        if not studio.is_local:
            say("note: anyone who can reach it can use it, and its traffic is not encrypted")
        if not arguments.no_browser:
            threading.Thread(target=webbrowser.open, args=[studio.url], daemon=True).start()
        studio.run()
