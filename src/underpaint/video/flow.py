"""Flow blending: a frame's painting is mixed with the last one, warped along the optical flow."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy import cv2

from underpaint.media.arrays import Pixels, size_of, strips
from underpaint.media.parallel import in_parallel
from underpaint.render.warping import resized_flow, warped

# The earlier painting's share where the scene has only moved. Mixing dulls fine strokes, but does
# no harm to broad colour.
FINE_HOLD, BROAD_HOLD = 0.32, 0.95
BROAD = 5  # pixels, over which colour is broad and a change is judged
LAG = 8  # levels; broad colour that lagged by more would leave a trail behind what moves
DOUBT = 14  # the change in levels, after warping, at which it has no share
FLOW_SIDE = 480  # motion is found at about this size
# Pixels at that size, for a camera at rest and a moving one. If most details stray further from its
# motion, the scene has depth.
PARALLAX = 0.14, 0.08
SMOOTHNESS = 80  # of a careful flow; four times the usual, so that strokes bend less
WINDOW = 15  # pixels at that size, over which a motion is judged
TRUST_BITS = 7  # so that a product with a difference of bytes fits 16
TRUST = (np.maximum(1 - np.arange(256) / DOUBT, 0) ** 0.5 * 2**TRUST_BITS).astype(np.uint8)


@dataclass(frozen=True)
class Motion:
    """How a frame follows from the one before. That is found on reduced copies of both."""

    grey: Pixels
    """The frame, uint8 (H, W)."""
    reduced_flow: Any = None
    """`flow` at the reduced size, but in pixels of the frame."""
    recoloured: Any = None
    """uint8, at the reduced size: the change of chroma that the flow does not explain."""

    @cached_property
    def flow(self) -> Any:
        """float32 (H, W, 2): the offset to where each pixel was. None if that is unknown."""
        if self.reduced_flow is None:
            return None
        return cv2.resize(self.reduced_flow, size_of(self.grey))


class MotionTracker:
    """Finds the optical flow from each frame of a shot back to the one before."""

    def __init__(self, careful: bool) -> None:
        """A careful flow is smooth enough to carry strokes, and takes about twice as long."""
        self._careful, self._size = careful, (0, 0)
        self._planes: Any = None

    def follow(self, frame: Pixels) -> Motion:
        """Take the next frame."""
        size, before, then = size_of(frame), self._size, self._planes
        factor = max(int(max(size) / FLOW_SIDE + 0.7), 1)
        self._size, grey = size, cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        if min(size) < 32 * factor:
            return Motion(grey)
        self._planes = now = cv2.split(cv2.cvtColor(_shrunk(frame, factor), cv2.COLOR_RGB2YCrCb))
        if size != before:
            return Motion(grey)
        finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        finder.setFinestScale(1)
        finder.setVariationalRefinementIterations(3 if self._careful else 0)
        finder.setVariationalRefinementAlpha(SMOOTHNESS)
        flow: Any = finder.calc(now[0], then[0], None)
        if self._careful:  # it carries strokes, and nothing is blended
            return Motion(grey, _steadied(flow, now[0], then[0]) * factor)
        red, blue = (cv2.absdiff(warped(then[i], flow), now[i]) for i in (1, 2))
        return Motion(grey, flow * factor, cv2.blur(cv2.max(red, blue), (3, 3)))


class FlowBlender:
    """One region's past within a shot: the `Past` that its renderer is given."""

    motion: Motion
    """That of the frame which is being painted."""

    def __init__(self, real_time: bool = False) -> None:
        self.real_time = real_time
        self.state: Any = None
        self._last: Any = None  # the last painting with its grey frame, so that they warp as one

    @property
    def flow(self) -> Any:
        return self.motion.flow

    def blend(self, painting: Pixels) -> Pixels:
        """Where the flow does not explain the new frame, the last painting counts for nothing."""
        motion, size = self.motion, size_of(painting)
        flow, grey = motion.flow, motion.grey
        if size != size_of(grey):
            flow, grey = None if flow is None else resized_flow(flow, size), cv2.resize(grey, size)
        if flow is not None and size == size_of(self._last):
            recoloured = cv2.resize(motion.recoloured, size)
            painting = _blended(painting, grey, warped(self._last, flow), recoloured)
        self._last = cv2.cvtColor(painting, cv2.COLOR_RGB2RGBA, self._last)
        cv2.insertChannel(grey, self._last, 3)
        return painting


def _steadied(flow: Any, now: Any, then: Any) -> Any:
    """The flow, but the camera's own motion wherever that explains the frame to within its noise.

    In an even area the flow follows the noise, and strokes would swim. Under a moving camera,
    details keep their own flow, which is the more exact.
    """
    now, then = (cv2.GaussianBlur(x.astype(np.float32), (7, 7), 1.5) for x in (now, then))

    def mismatch(earlier: Any) -> Any:
        return cv2.blur(cv2.absdiff(earlier, now), (WINDOW, WINDOW))

    noise = 2 * float(np.median(mismatch(warped(then, flow))[::8, ::8])) + 0.1
    camera = _camera_flow(flow, now)
    moving, at_rest = mismatch(warped(then, camera)), mismatch(then)
    if np.mean(at_rest[::8, ::8] > noise) <= np.mean(moving[::8, ::8] > noise) + 0.02:
        camera, moving = np.zeros_like(flow), at_rest
    detail = mismatch(cv2.blur(now, (WINDOW, WINDOW)))
    misses = np.linalg.norm((flow - camera)[::8, ::8], axis=2)[detail[::8, ::8] > noise]
    if len(misses) > 20 and np.median(misses) > PARALLAX[int(camera.any())]:
        return flow
    own = np.clip(np.maximum(moving, detail * camera.any()) / noise - 1, 0, 1)
    return cv2.blendLinear(flow, camera, own, 1 - own)


def _camera_flow(flow: Any, grey: Any) -> Any:
    """The one pan, turn and zoom that fits the flow best where the picture has detail."""
    places = np.indices(grey.shape, np.float32)[::-1].transpose(1, 2, 0)
    detail = cv2.blur(abs(cv2.Laplacian(grey, cv2.CV_32F)), (8, 8))[4::12, 4::12]
    chosen = detail >= np.quantile(detail, 0.6)
    here, offsets = (x[4::12, 4::12][chosen] for x in (places, flow))
    matrix, _ = cv2.estimateAffinePartial2D(here, here + offsets, method=cv2.LMEDS)
    return np.zeros_like(flow) if matrix is None else cv2.transform(places, matrix - np.eye(2, 3))


def _shrunk(pixels: Any, factor: float) -> Any:
    """Reduce by halves, which OpenCV averages many times faster than other shares."""
    while factor > 1:
        step = min(factor, 2)
        pixels, factor = cv2.resize(pixels, None, None, 1 / step, 1 / step), factor / step
    return pixels


def _blended(painting: Pixels, grey: Pixels, earlier: Any, recoloured: Any) -> Pixels:
    """Move the painting towards the earlier one, whose fourth channel is its grey frame.

    It works in integers, on strips that stay in the processor's cache.
    """
    result = np.empty(painting.shape, np.uint8)

    def blend(rows: slice) -> None:
        above = min(rows.start, BROAD // 2)
        seen = slice(rows.start - above, rows.stop + BROAD // 2)
        change = cv2.absdiff(cv2.extractChannel(earlier[seen], 3), grey[seen])
        trust = cv2.LUT(cv2.max(cv2.blur(change, (BROAD, BROAD)), recoloured[seen]), TRUST)
        old = cv2.cvtColor(earlier[seen], cv2.COLOR_RGBA2RGB)
        gap: Any = cv2.subtract(old, painting[seen], dtype=cv2.CV_16S)
        broad = cv2.blur(gap, (BROAD, BROAD)).clip(-LAG, LAG)
        cv2.addWeighted(gap, FINE_HOLD, broad, BROAD_HOLD - FINE_HOLD, 0, gap)
        gap *= cv2.cvtColor(trust, cv2.COLOR_GRAY2RGB)
        gap += 1 << TRUST_BITS - 1
        gap >>= TRUST_BITS
        gap += painting[seen]
        result[rows] = gap.clip(0, 255, gap)[above:][: rows.stop - rows.start]

    in_parallel(blend, strips(painting))
    return result
