"""Flow blending: a frame's painting is mixed with the last one, warped along the optical flow."""

from typing import Any

import numpy as np
lazy import cv2

from underpaint.media.arrays import Pixels, size_of
from underpaint.render.warping import resized_flow, warped

# The earlier painting's share where the scene has only moved. Mixing dulls fine strokes, but does
# no harm to broad colour.
FINE_HOLD, BROAD_HOLD = 0.32, 0.95
BROAD = 5  # pixels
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


class Motion:
    """The optical flow from each frame of a shot back to the one before."""

    def __init__(self, careful: bool) -> None:
        """A careful flow is smooth enough to carry strokes, and takes about twice as long."""
        self._careful = careful
        self.grey: Any = None
        """The latest frame, uint8 (H, W)."""
        self.flow: Any = None
        """float32 (H, W, 2): the offset to where each pixel was. None if that is unknown."""
        self.recoloured: Any = None
        """uint8 (H, W): the change of chroma that the flow does not explain."""
        self._planes: Any = None

    def follow(self, frame: Pixels) -> None:
        """Take the next frame."""
        size, before, then = size_of(frame), self.grey, self._planes
        factor = max(int(max(size) / FLOW_SIDE + 0.7), 1)
        self.grey, self.flow = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), None
        if min(size) < 32 * factor:
            return
        self._planes = now = cv2.split(cv2.cvtColor(_shrunk(frame, factor), cv2.COLOR_RGB2YCrCb))
        if before is not None and before.shape == self.grey.shape:
            finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
            finder.setFinestScale(1)
            finder.setVariationalRefinementIterations(3 if self._careful else 0)
            finder.setVariationalRefinementAlpha(SMOOTHNESS)
            flow = finder.calc(now[0], then[0], None)
            if self._careful:
                flow = _steadied(flow, now[0], then[0])
            red, blue = (cv2.absdiff(warped(then[i], flow), now[i]) for i in (1, 2))
            self.flow = cv2.resize(flow * factor, size)
            self.recoloured = cv2.resize(cv2.blur(cv2.max(red, blue), (3, 3)), size)


class FlowBlender:
    """One region's past within a shot: the `Past` that its renderer is given."""

    def __init__(self, motion: Motion) -> None:
        self.state: Any = None
        self._motion = motion
        self._last: Any = None  # the last painting with its grey frame, so that they warp as one

    @property
    def flow(self) -> Any:
        return self._motion.flow

    def blend(self, painting: Pixels) -> Pixels:
        """Where the flow does not explain the new frame, the last painting counts for nothing."""
        motion, size = self._motion, size_of(painting)
        flow, grey, recoloured = motion.flow, motion.grey, motion.recoloured
        if size != size_of(grey):
            if flow is not None:
                flow, recoloured = resized_flow(flow, size), cv2.resize(recoloured, size)
            grey = cv2.resize(grey, size)
        if flow is not None and size == size_of(self._last):
            earlier = warped(self._last, flow)
            change = cv2.blur(cv2.absdiff(cv2.extractChannel(earlier, 3), grey), (5, 5))
            trust = cv2.LUT(cv2.max(change, recoloured), TRUST)
            painting = _blended(painting, cv2.cvtColor(earlier, cv2.COLOR_RGBA2RGB), trust)
        self._last = cv2.cvtColor(painting, cv2.COLOR_RGB2RGBA)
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


def _blended(painting: Pixels, earlier: Any, trust: Any) -> Pixels:
    """Move the painting towards the earlier one. In place and in integers takes a third as long."""
    gap: Any = cv2.subtract(earlier, painting, dtype=cv2.CV_16S)
    broad = cv2.blur(gap, (BROAD, BROAD))
    cv2.addWeighted(gap, FINE_HOLD, broad.clip(-LAG, LAG, broad), BROAD_HOLD - FINE_HOLD, 0, gap)
    gap *= cv2.cvtColor(trust, cv2.COLOR_GRAY2RGB)
    gap += 1 << TRUST_BITS - 1
    gap >>= TRUST_BITS
    gap += painting
    return np.asarray(gap.clip(0, 255, gap), np.uint8)
