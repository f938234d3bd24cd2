"""A clip from file to file: which options suit a job, and carrying it out."""

import logging
from collections.abc import Callable
from functools import partial

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels
from underpaint.media.clips import Progress, Span
from underpaint.media.files import WITH_ASPECT, is_clip, is_one_frame, open_clip, write_clip
from underpaint.media.outputs import Job
from underpaint.options import ClipOptions
from underpaint.render.painter import Painter
lazy from underpaint.video.pipeline import Pipeline
lazy from underpaint.video.sets import for_clip

log = logging.getLogger(__name__)


def check_options(job: Job, options: ClipOptions) -> None:
    """Raise `UnderpaintError` if any of the options would have no effect on this job."""
    if not (given := options.given):
        return
    is_timed = not job.as_frames or given != ["fps"]
    if "fps" in given and not (job.source.is_dir() and is_timed):
        raise UnderpaintError(
            f"{job.source}: fps is only for making a video or animation from a folder of frames"
        )
    if not is_clip(job.source):
        raise UnderpaintError(f"{job.source}: is a still picture, and {given[0]} is for clips")
    if "end" in given and _is_one_frame(job, options):
        raise UnderpaintError(
            f"{job.target}: a picture holds one frame, so it takes start, not end"
        )


def paint_file(
    job: Job,
    options: ClipOptions,
    painter: Painter,
    clean: Callable[[Pixels], Pixels],
    progress: Progress | None,
) -> None:
    """Paint a job's clip, whose frames go through `clean` first. The caller guards the target."""
    span, one_frame = options.span, _is_one_frame(job, options)
    if one_frame:
        span = Span(span.start, span.start)
    square = job.as_frames or job.target.suffix.lower() not in WITH_ASPECT
    with open_clip(job.source, options.rate, square, span) as clip:
        write = partial(write_clip, path=job.target, as_frames=job.as_frames, one_frame=one_frame)
        Pipeline(for_clip(painter, job.source, span), clean).paint_clip(clip, write, progress)
    if one_frame and options.start is None:
        log.warning("%s: holds the clip's first frame; start picks another", job.target)


def _is_one_frame(job: Job, options: ClipOptions) -> bool:
    return not job.as_frames and is_one_frame(job.source, job.target, options.start is not None)
