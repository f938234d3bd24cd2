"""The way of a frame: decode, infer, render, encode.

For a file, decoding, inference and rendering each run a few frames ahead in a thread of their own,
while the caller's thread encodes. For a stream, the caller's thread does them in turn. In both, the
optical flow is found beside the inference.
"""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import batched, count, groupby
from typing import Any

from underpaint.media.ahead import ahead
from underpaint.media.arrays import Pixels, size_of, to_eight_bits
from underpaint.media.clips import Clip, Frame, Items, Progress
from underpaint.models.model import Model
from underpaint.options import Options
from underpaint.render.blending import weaken
from underpaint.render.painter import Painter, choose_renderer, prepare_still, uses_network
from underpaint.render.renderer import WHOLE, Inference
from underpaint.render.tiles import tile_size
from underpaint.video.cues import Cue, Cues
from underpaint.video.fades import FadeTracker
from underpaint.video.letterbox import picture_window
from underpaint.video.shot import CutDetector, Shot, Take, thumbnail_of

type Draft = tuple[Take, Sequence[Inference]]
"""A frame between inference and rendering."""


class Pipeline:
    """Paints the frames of one clip, in order. Each goes through `clean` first."""

    def __init__(
        self, painter: Painter, clean: Callable[[Pixels], Pixels], real_time: bool = False
    ) -> None:
        self._painter, self._clean, self._real_time = painter.for_clips, clean, real_time
        self._cuts, self._fades, self._size = CutDetector(), FadeTracker(), (0, 0)
        self._shot: Shot | None = None

    def paint(self, frame: Pixels) -> Pixels:
        """The painting of a stream's next frame."""
        return self._render(self._infer([(frame, Cue())])[0], Cue())

    def paint_clip(
        self, clip: Clip, write: Callable[[Clip], None], report: Progress | None, cues: Cues
    ) -> None:
        """Decode the clip, and have `write` encode it, painted. Its other tracks pass through."""

        def inferred() -> Generator[tuple[Sequence[Any], list[tuple[Draft | Pixels, Cue]]]]:
            with closing(ahead(clip.items)) as decoded:
                for items in batched(decoded, self._painter.model.engine.batch, strict=False):
                    frames = [(x.pixels, cues(x)) for x in items if isinstance(x, Frame)]
                    drafts = zip(self._infer(frames), frames, strict=True)
                    yield items, [(draft, cue) for draft, (_, cue) in drafts]

        def rendered() -> Items:
            with closing(ahead(inferred())) as batches:
                for items, drafts in batches:
                    for item in items:
                        if isinstance(item, Frame):
                            item = replace(item, pixels=self._render(*drafts.pop(0)))
                        yield item

        def reported() -> Items:
            done = count(1)
            with closing(ahead(rendered())) as items:
                for item in items:
                    if report and isinstance(item, Frame):
                        report(next(done), clip.count)
                    yield item

        with closing(reported()) as items:
            write(replace(clip, items=items))

    def _infer(self, frames: Sequence[tuple[Pixels, Cue]]) -> list[Draft | Pixels]:
        """Do the work on these frames that needs no earlier painting. Some are finished by it."""
        with ThreadPoolExecutor(1) as beside:
            return self._drafts([self._take(self._clean(x), cue, beside) for x, cue in frames])

    def _drafts(self, takes: Sequence[Take | Pixels]) -> list[Draft | Pixels]:
        """Run the inference on takes of one size together."""
        painter = self._painter
        drafts: list[Draft | Pixels] = []
        for _, alike in groupby(takes, lambda x: isinstance(x, Take) and x.canvas.view.shape):
            group = list(alike)
            drafts += [done for done in group if not isinstance(done, Take)]
            if not (batch := [take for take in group if isinstance(take, Take)]):
                continue
            views = [take.canvas.view for take in batch for _ in take.conditioning]
            conditionings = [row for take in batch for row in take.conditioning]
            outputs = painter.renderer.infer(views, conditionings)
            found = map(Inference, outputs, conditionings, strict=True)
            drafts += zip(batch, batched(found, len(painter.mixes), strict=True), strict=True)
        return drafts

    def _take(self, frame: Pixels, cue: Cue, beside: Executor) -> Take | Pixels:
        """A `Take` of the frame; or its finished result, if that depends on no other frame."""
        frame = self._painter.fit(frame)
        if cue.share == 0:
            self._shot = None
            return self._painter.unpainted(frame, cue.masks)
        if self._painter.is_framewise:
            return _ramped(self._painter.paint(frame, cue.masks), frame, cue)
        return self._shot_of(to_eight_bits(frame)).take(frame, cue.masks, beside)

    def _shot_of(self, frame: Pixels) -> Shot:
        """The current shot; or a new one, at a cut or where the size or the bars change."""
        shot = self._shot if size_of(frame) == self._size else None
        earlier, self._size = shot.window if shot else WHOLE, size_of(frame)
        is_cut = self._cuts.is_cut(thumbnail_of(frame[earlier]))
        window = picture_window(frame, earlier)
        if is_cut or shot is None:
            self._fades.restart()
        elif window == earlier:
            return shot
        self._shot = Shot(self._painter, window, self._fades, self._real_time)
        self._cuts.restart(thumbnail_of(frame[window]))
        return self._shot

    @staticmethod
    def _render(draft: Draft | Pixels, cue: Cue) -> Pixels:
        if not isinstance(draft, tuple):
            return draft
        return _ramped(draft[0].shot.render(*draft), draft[0].frame, cue)


def _ramped(painting: Pixels, frame: Pixels, cue: Cue) -> Pixels:
    if cue.share < 1:
        weaken(painting, frame, cue.share)
    return painting


def prepare_clip(model: Model, options: Options, size: tuple[int, int]) -> None:
    """Compile what frames of this size will need, but for the survey."""
    if not uses_network(model, options):
        prepare_still(model, options, size)
    elif options.strength:
        model = model.for_clips
        view = choose_renderer(model, options).view_size(options.result_size(size))
        model.prepare(model.frame_graph, tile_size(view, model.manifest))
