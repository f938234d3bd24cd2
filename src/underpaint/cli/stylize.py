"""underpaint stylize, underpaint translate"""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path

from underpaint.cli.batches import Batch
from underpaint.cli.flags import add_flags, from_flags
from underpaint.cli.painting import add_hider, add_metadata, add_painting, disclose, stylizer_from
from underpaint.cli.terminal import Commands, add_output, add_passphrase, passphrase, say
from underpaint.errors import UnderpaintError
from underpaint.media.clips import Progress
from underpaint.media.files import is_clip
from underpaint.media.outputs import Job
from underpaint.media.pictures import upright_size
from underpaint.options import ClipOptions, Options
from underpaint.style.style import mode_for
from underpaint.stylizer import Stylizer
from underpaint.video.jobs import check_options

OUTPUT = (
    "a file, a folder/, frames such as f_%%04d.png, or - for a pipe "
    "(default: INPUT-STYLE in the current folder)"
)


def register(commands: Commands) -> None:
    stylize = commands.add_parser("stylize", help="paint pictures, animations and videos")
    add_painting(stylize, takes_folder=True)
    stylize.add_argument(
        "--separately",
        action="store_true",
        help="in photo mode, give each input its own transform, and not one for them all",
    )

    translate = commands.add_parser("translate", help="run a model that has one look, such as CUT")
    translate.add_argument("--model", metavar="DIR", required=True, help="its model folder")
    add_flags(translate, Options(), leave_out=("mode", "palette", "method", "steps", "invert_mask"))
    translate.set_defaults(style=[], weights=None, mask=[], style_mask=[], separately=False)

    for parser in (stylize, translate):
        parser.add_argument(
            "inputs",
            nargs="+",
            type=Path,
            metavar="INPUT",
            help="files or folders; - reads a video from a pipe",
        )
        add_output(parser, OUTPUT)
        add_flags(parser, ClipOptions())
        parser.add_argument(
            "--skip-existing",
            action="store_true",
            help="leave outputs that exist, to resume a batch",
        )
        add_metadata(parser)
        parser.add_argument(
            "--reversible",
            action="store_true",
            help="hide the photo in the painting, for restore and restyle",
        )
        add_passphrase(parser)
        add_hider(parser)
        parser.add_argument("--device", help="cuda, cuda:1 or mps, with the train extra")
        parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    if (arguments.passphrase or arguments.hider) and not arguments.reversible:
        raise UnderpaintError("--passphrase or --hider needs --reversible, which hides the photo")
    batch, clip = Batch(arguments), from_flags(arguments, ClipOptions())
    stills = _stills_among_clips(batch.jobs) if clip.given or arguments.keep_metadata else set()
    for job in batch.jobs:
        if job not in stills:
            check_options(job, clip)
    secret = passphrase(arguments, twice=True) if arguments.reversible else None
    hiding = {"reversible": arguments.reversible, "passphrase": secret}

    def work(stylizer: Stylizer, job: Job, progress: Progress) -> None:
        """In a mixed batch, each kind of input takes only the options that suit it."""
        if stills and job not in stills and stylizer.keep_metadata:
            say(f"note: {job.source}: metadata is kept only for still pictures")
            stylizer = stylizer.replace(keep_metadata=False)
        stylizer.run(job, ClipOptions() if job in stills else clip, progress)

    batch.paint(partial(stylizer_from, arguments, [x.source for x in batch.jobs], **hiding), work)
    if arguments.reversible and batch.painted:
        disclose(locked=bool(secret))
    if not batch.is_single:
        say(batch.summary())
    elif batch.painted:
        _note_if_small(batch.jobs[0], arguments)
    return int(batch.failed > 0)


def _stills_among_clips(jobs: list[Job]) -> set[Job]:
    """The jobs that are not clips, if others are. An unreadable file is reported in its turn."""
    clips = set()
    for job in jobs:
        with suppress(UnderpaintError):
            if is_clip(job.source):
                clips.add(job)
    return set(jobs) - clips if clips else set()


def _note_if_small(job: Job, arguments: argparse.Namespace) -> None:
    mode = mode_for(arguments.style, getattr(arguments, "mode", None))
    if arguments.size and not arguments.enlarge and mode != "photo":
        with suppress(UnderpaintError):  # a video
            if max(upright_size(job.source)) < arguments.size:
                say(f"note: {job.source}: kept its size; to make it larger, add --enlarge")
