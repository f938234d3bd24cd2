"""A clip from file to file: which options suit a job, and carrying it out."""

import logging
from collections.abc import Callable

from underpaint.errors import UnderpaintError
from underpaint.media.arrays import Pixels
from underpaint.media.clips import PIPE, Progress, Span
from underpaint.media.files import Destination, is_clip, is_frames, is_one_frame, open_clip
from underpaint.media.outputs import Job
from underpaint.options import ClipOptions
from underpaint.render.painter import Painter
from underpaint.video.cues import open_cues
lazy from underpaint.video.pipeline import Pipeline
lazy from underpaint.video.sets import for_clip

log = logging.getLogger(__name__)


def check_options(job: Job, options: ClipOptions) -> None:
    """Raise `UnderpaintError` if any of the options would have no effect on this job."""
    if not (given := options.given):
        return
    is_timed = not job.as_frames or given != ["fps"]
    if "fps" in given and not (is_frames(job.source) and is_timed):
        raise UnderpaintError(
            f"{job.source}: fps is only for making a video or animation from a folder of frames"
        )
    if not is_clip(job.source):
        raise UnderpaintError(f"{job.source}: is a still picture, and {given[0]} is for clips")
    destination = _destination(job, options)
    if "end" in given and destination.one_frame:
        raise UnderpaintError(
            f"{job.target}: a picture holds one frame, so it takes start, not end"
        )
    destination.check()
    if job.target == PIPE and "quality" in given and "codec" not in given:
        raise UnderpaintError("quality needs a codec here, as a pipe's video is uncompressed")


def paint_file(
    job: Job,
    options: ClipOptions,
    painter: Painter,
    clean: Callable[[Pixels], Pixels],
    progress: Progress | None,
) -> None:
    """Paint a job's clip, whose frames go through `clean` first. The caller guards the target."""
    span, destination = options.span, _destination(job, options)
    if destination.one_frame:
        span = Span(span.start, span.start)
    square = not destination.keeps_aspect
    bits = destination.bits if painter.renderer.keeps_depth else 8
    with (
        open_clip(job.source, options.rate, square, span, deep=bits > 8) as clip,
        open_cues(clip, square, painter.masks, options) as cues,
    ):
        pipeline = Pipeline(for_clip(painter, job.source, options.rate, span), clean)
        pipeline.paint_clip(clip, destination.write, progress, cues)
    if clip.bits > bits:
        cause = "this format holds no more"
        if not painter.renderer.keeps_depth:
            cause = "only the photo mode keeps more"
        log.warning("%s: %d bits became %d, as %s", job.target, clip.bits, bits, cause)
    if destination.one_frame and options.start is None:
        log.warning("%s: holds the clip's first frame; start picks another", job.target)


def _destination(job: Job, options: ClipOptions) -> Destination:
    has_start = options.start is not None
    one_frame = not job.as_frames and is_one_frame(job.source, job.target, has_start)
    return Destination(job.target, job.as_frames, one_frame, options.codec, options.quality)
