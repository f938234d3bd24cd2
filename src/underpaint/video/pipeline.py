"""The way of a frame: decode, infer, render, encode.

For a file, decoding and inference each run a few frames ahead in a thread of their own, while the
caller's thread renders and encodes. For a stream, the caller's thread does everything.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import batched, count
from typing import Any

from underpaint.media.ahead import ahead
from underpaint.media.arrays import Pixels
from underpaint.media.clips import Clip, Frame, Items, Progress
from underpaint.models.model import Model
from underpaint.options import Options
from underpaint.render.inference import paint_frames
from underpaint.render.painter import Painter, choose_renderer
from underpaint.render.renderer import Canvas, Inference
from underpaint.render.tiles import tile_size
from underpaint.video.shot import CutDetector, Shot, thumbnail_of


@dataclass(frozen=True)
class Draft:
    """A frame between inference and rendering."""

    shot: Shot
    canvas: Canvas
    inferences: Sequence[Inference]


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
        """Run the network on the next frames together. At a strength of 0 they are done at once."""
        painter, frames = self._painter, [self._clean(frame) for frame in frames]
        if not frames or painter.options.strength == 0:
            return [painter.unpainted(frame) for frame in frames]
        canvases = [painter.canvas(frame) for frame in frames]
        shots, views, conditionings = [], [], []
        for canvas in canvases:
            shots.append(shot := self._shot_of(canvas))
            views += [canvas.view] * len(canvas.regions)
            conditionings += list(shot.conditioning)
        outputs = paint_frames(painter.model, views, conditionings)
        found = map(Inference, outputs, conditionings, strict=True)
        by_frame = batched(found, len(painter.mixes), strict=True)
        return list(map(Draft, shots, canvases, by_frame, strict=True))

    def _shot_of(self, canvas: Canvas) -> Shot:
        """The current shot, brought up to this frame; or at a cut, a new one."""
        thumbnail = thumbnail_of(canvas.view)
        if self._cuts.is_cut(thumbnail) or self._shot is None:
            self._shot = Shot(self._painter, canvas, thumbnail)
        else:
            self._shot.follow(canvas, thumbnail)
        return self._shot

    @staticmethod
    def _render(draft: Draft | Pixels) -> Pixels:
        if not isinstance(draft, Draft):
            return draft
        return draft.shot.render(draft.canvas, draft.inferences)


def prepare_clip(model: Model, options: Options, size: tuple[int, int]) -> None:
    """Compile what a model `for_clips` needs to paint frames of this size, but for the survey."""
    if options.strength:
        view = choose_renderer(model, options).view_size(options.result_size(size))
        model.prepare(model.frame_graph, tile_size(view, model.manifest))
