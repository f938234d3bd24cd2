"""Optical flow, true or estimated, and the CCPL paper's temporal loss."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from underpaint.errors import UnderpaintError, blame
from underpaint.media.arrays import Pixels, size_of
from underpaint.media.pictures import read_picture

UNKNOWN = 1e9  # Middlebury's mark for a vector that was not measured


@dataclass(frozen=True)
class Flow:
    """The motion from an earlier frame to a later one."""

    vectors: NDArray[np.float32]
    """(H, W, 2): where each pixel of the earlier frame has gone, as x and y."""
    visible: NDArray[np.bool_]
    """(H, W): whether the later frame shows it."""

    @classmethod
    def read(cls, path: Path, occlusions: Path | None, size: tuple[int, int]) -> Self:
        """Read a .flo file for frames of `size`. `occlusions` is white where pixels get hidden."""
        with blame(path, "not a .flo file", ValueError):
            data = path.read_bytes()
            if data[:4] != b"PIEH":
                raise ValueError("it does not start with PIEH")
            if tuple(np.frombuffer(data, "<i4", 2, 4)) != size:
                raise UnderpaintError(f"{path}: has another size than its frames")
            vectors = np.frombuffer(data, "<f4", offset=12).reshape(size[1], size[0], 2)
        visible = (np.abs(vectors) < UNKNOWN).all(2)
        if occlusions:
            if size_of(hidden := read_picture(occlusions)) != size:
                raise UnderpaintError(f"{occlusions}: has another size than its frames")
            visible &= hidden[..., 0] < 128
        return cls(np.where(visible[..., None], vectors, np.float32(0)), visible)

    @classmethod
    def estimate(cls, earlier: Pixels, later: Pixels) -> Self:
        """Estimate by DIS. A pixel is visible if the backward flow returns to within a pixel."""
        finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        greys: Any = [cv2.cvtColor(x, cv2.COLOR_RGB2GRAY) for x in (earlier, later)]
        forth, back = (np.asarray(finder.calc(*pair, None)) for pair in (greys, greys[::-1]))
        return cls(forth, np.linalg.norm(forth + _warp(back, forth), axis=2) < 1)


def temporal_loss(earlier: Pixels, later: Pixels, flow: Flow) -> float:
    """100 x the RMSE on [0, 1] of `later` warped onto `earlier`; hidden pixels count as equal."""
    difference = (_warp(later.astype(np.float32), flow.vectors) - earlier) / 255
    seen = flow.visible & ~np.isnan(difference[..., 0])
    return 100 * float(np.sqrt(np.square(difference[seen]).sum() / difference.size))


def _warp(values: NDArray[np.float32], vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Backward warping: sample `values` at the vectors' ends, with NaN outside the frame."""
    places = np.indices(vectors.shape[:2], np.float32).transpose(1, 2, 0)[..., ::-1] + vectors
    found = np.asarray(
        cv2.remap(values, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    )
    found[((places < 0) | (places > np.subtract(vectors.shape[1::-1], 1))).any(2)] = np.nan
    return found.astype(np.float32)
