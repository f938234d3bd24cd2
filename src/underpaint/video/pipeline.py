"""The way of a frame: decode, infer, render, encode.

For a file, decoding and inference each run a few frames ahead in a thread of their own, while the
caller's thread renders and encodes. For a stream, the caller's thread does everything.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import batched, count, groupby
from typing import Any

from underpaint.media.ahead import ahead
from underpaint.media.arrays import Pixels
from underpaint.media.clips import Clip, Frame, Items, Progress
from underpaint.models.model import Model
from underpaint.options import Options
from underpaint.render.painter import Painter, choose_renderer, prepare_still, uses_network
from underpaint.render.renderer import WHOLE, Inference
from underpaint.render.tiles import tile_size
from underpaint.video.fades import FadeTracker
from underpaint.video.letterbox import picture_window
from underpaint.video.shot import CutDetector, Shot, Take, thumbnail_of

type Draft = tuple[Take, Sequence[Inference]]
"""A frame between inference and rendering."""


class Pipeline:
    """Paints the frames of one clip, in order. Each goes through `clean` first."""

    def __init__(self, painter: Painter, clean: Callable[[Pixels], Pixels]) -> None:
        self._painter, self._clean = painter.for_clips, clean
        self._cuts = CutDetector()
        self._shot: Shot | None = None

    def paint(self, frame: Pixels) -> Pixels:
        """The painting of a stream's next frame."""
        return self._render(self._infer([frame])[0])

    def paint_clip(
        self, clip: Clip, write: Callable[[Clip], None], report: Progress | None
    ) -> None:
        """Decode the clip, and have `write` encode it, painted. Its other tracks pass through."""

        def inferred() -> Generator[tuple[Sequence[Any], list[Draft | Pixels]]]:
            with closing(ahead(clip.items)) as decoded:
                for items in batched(decoded, self._painter.model.engine.batch, strict=False):
                    yield items, self._infer([x.pixels for x in items if isinstance(x, Frame)])

        def rendered() -> Items:
            done = count(1)
            with closing(ahead(inferred())) as batches:
                for items, drafts in batches:
                    for item in items:
                        if isinstance(item, Frame):
                            item = replace(item, pixels=self._render(drafts.pop(0)))
                            if report:
                                report(next(done), clip.count)
                        yield item

        with closing(rendered()) as items:
            write(replace(clip, items=items))

    def _infer(self, frames: Sequence[Pixels]) -> list[Draft | Pixels]:
        """Do all that needs no past for the next frames. That may be all there is to do."""
        painter, frames = self._painter, [self._clean(frame) for frame in frames]
        if not frames or painter.is_framewise:
            return [painter.paint(frame) for frame in frames]
        drafts: list[Draft | Pixels] = []
        takes = (self._shot_of(frame).take(frame) for frame in map(painter.fit, frames))
        for _, alike in groupby(takes, lambda take: take.canvas.view.shape):
            batch = list(alike)
            views = [take.canvas.view for take in batch for _ in take.conditioning]
            conditionings = [row for take in batch for row in take.conditioning]
            outputs = painter.renderer.infer(views, conditionings)
            found = map(Inference, outputs, conditionings, strict=True)
            drafts += zip(batch, batched(found, len(painter.mixes), strict=True), strict=True)
        return drafts

    def _shot_of(self, frame: Pixels) -> Shot:
        """The current shot; or a new one, at a cut or where the bars change."""
        shot = self._shot
        is_cut = self._cuts.is_cut(thumbnail_of(frame[shot.window if shot else WHOLE]))
        if shot is None or is_cut:
            self._shot = Shot(self._painter, picture_window(frame), FadeTracker())
        elif (window := picture_window(frame, shot.window)) != shot.window:
            self._shot = Shot(self._painter, window, shot.fades)
        else:
            return shot
        self._cuts.restart(thumbnail_of(frame[self._shot.window]))
        return self._shot

    @staticmethod
    def _render(draft: Draft | Pixels) -> Pixels:
        return draft[0].shot.render(*draft) if isinstance(draft, tuple) else draft


def prepare_clip(model: Model, options: Options, size: tuple[int, int]) -> None:
    """Compile what frames of this size will need, but for the survey."""
    if not uses_network(model, options):
        prepare_still(model, options, size)
    elif options.strength:
        model = model.for_clips
        view = choose_renderer(model, options).view_size(options.result_size(size))
        model.prepare(model.frame_graph, tile_size(view, model.manifest))
