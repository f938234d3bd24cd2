"""A command's jobs: every input in every style, with a count of how they went."""

import argparse
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import batched, product
from pathlib import Path

from underpaint.cli.painting import files_of
from underpaint.cli.terminal import printable, progress_bar, say
from underpaint.errors import UnderpaintError
from underpaint.media.atomic import OutputExistsError
from underpaint.media.clips import PIPE, Progress
from underpaint.media.outputs import Inputs, Job, check_writing, label_for, plan
from underpaint.options import Options, options_in
from underpaint.style.style import is_collection, styles_in
from underpaint.stylizer import Stylizer

type Work = Callable[[Stylizer, Job, Progress], None]


class Batch:
    """Plans the jobs. One file in one style is a batch too, but has no summary."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._overwrite, self._skip = arguments.overwrite, arguments.skip_existing
        self._separately = arguments.separately
        check_writing(arguments.inputs[0], arguments.output, self._overwrite, self._skip)
        Options(**options_in(arguments))  # a wrong one is named once, not for each style
        choices = [styles_in(Path(x)) if is_collection(x) else [x] for x in arguments.style]
        self._looks = list(product(*choices))
        has_folder = any(map(is_collection, arguments.style))
        labels = list(map(label_for, self._looks)) if has_folder else label_for(arguments.style)
        suffix = ".png" if arguments.reversible else None
        self.jobs, self._strays = plan(arguments.inputs, arguments.output, labels, suffix)
        self.is_single = not has_folder and [x.source for x in self.jobs] == arguments.inputs[:1]
        self._inputs = Inputs([*arguments.inputs, *files_of(arguments)])
        # A batch that writes into its own folder finds its earlier results among the inputs.
        self._resumes = self._skip and not self.is_single
        self._results = {os.path.realpath(job.target) for job in self.jobs if self._resumes}
        self.painted = self.failed = self._existing = 0
        if self.is_single and not self._skip:
            self.jobs[0].check(self._inputs, self._overwrite)  # before the time that a style takes

    def paint(self, make: Callable[..., Stylizer], work: Work) -> None:
        """Do the jobs. `make(style=...)` gives a stylizer. A bad file stops no other."""
        for stray in self._strays:
            say(f"note: {stray}: skipped, as it is not a picture or video")
        groups = batched(self.jobs, len(self.jobs) // len(self._looks), strict=True)
        with progress_bar("file") as progress:
            for look, group in zip(self._looks, groups, strict=True):
                jobs = [x for x in group if os.path.realpath(x.source) not in self._results]
                shoot = [job.source for job in jobs]  # with those done, so a resumed batch matches
                if jobs := self._unfinished(jobs):
                    self._paint_look(make, look, shoot, jobs, work, progress)

    def summary(self) -> str:
        counts = f"{self.painted} painted, {self.failed} failed, {len(self._strays)} skipped"
        return counts + f", {self._existing} done already" * self._skip

    def _unfinished(self, jobs: list[Job]) -> list[Job]:
        left = [x for x in jobs if not (self._resumes and os.path.isfile(x.target))]
        self._existing += len(jobs) - len(left)
        return left

    def _paint_look(
        self,
        make: Callable[..., Stylizer],
        look: Sequence[object],
        shoot: list[Path],
        jobs: list[Job],
        work: Work,
        progress: Progress,
    ) -> None:
        try:
            stylizer = make(style=list(look))
        except UnderpaintError as error:
            if len(self._looks) == 1:
                raise
            self._fail(error, len(jobs))
            return
        if self._separately and not (stylizer.grades and shoot[1:]):
            raise UnderpaintError("--separately is for several inputs in the photo mode")
        if stylizer.grades and shoot[1:] and not self._separately:
            with suppress(UnderpaintError):  # each input's fault is reported in its turn
                stylizer = stylizer.replace(shoot=shoot)
        for job in jobs:
            if not self.is_single:
                progress(self.painted + self.failed + self._existing, len(self.jobs))
            self._paint_job(stylizer, job, work)

    def _paint_job(self, stylizer: Stylizer, job: Job, work: Work) -> None:
        try:
            with job.guard(self._inputs, self._overwrite), progress_bar("frame") as progress:
                work(stylizer, job, progress)
        except UnderpaintError as error:
            if self._skip and isinstance(error, OutputExistsError):
                self._existing += 1
                say(f"note: {job.target}: exists already, and was left")
            else:
                self._fail(error, 1)
        else:
            self.painted += 1
            if job.target != PIPE:
                print(printable(job.target))

    def _fail(self, error: UnderpaintError, jobs: int) -> None:
        self.failed += jobs
        say(f"underpaint: {error}")
