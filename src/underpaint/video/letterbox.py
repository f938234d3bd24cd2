"""Black bars above and below a film, or beside it. They stay as they are."""

import numpy as np

from underpaint.media.arrays import Pixels
from underpaint.render.renderer import WHOLE, Window

BLACK = 12  # levels
SAMPLES = 48  # along each line


def picture_window(frame: Pixels, earlier: Window = WHOLE) -> Window:
    """The rows and columns between any bars. Earlier bars hold while they are mostly black."""
    return _between_bars(frame, earlier[0]), _between_bars(frame.swapaxes(0, 1), earlier[1])


def _between_bars(frame: Pixels, earlier: slice) -> slice:
    """Bars come in pairs of one height and end in a straight edge, as a night sky does not."""
    height, step = len(frame), max(frame.shape[1] // SAMPLES, 1)
    if earlier == slice(None) and frame[[0, -1], ::step, :3].max() > BLACK:
        return earlier
    lit = (frame[:, ::step, :3].max(2) > BLACK).mean(1)  # the share of each row
    if earlier != slice(None):
        bars = np.concatenate([lit[: earlier.start], lit[earlier.stop :]])
        return earlier if bars.mean() < 0.25 else slice(None)  # subtitles may lie there
    top, bottom = int((lit > 0).argmax()), int((lit[::-1] > 0).argmax())
    are_bars = 0.015 * height < top < 0.42 * height and abs(top - bottom) <= 0.02 * height + 2
    # Compression leaves a few dim rows at the edge.
    first, last = lit[top : top + 5], lit[::-1][bottom : bottom + 5]
    if not (are_bars and bottom and max(first.max(), last.max()) > 0.5 * lit.max() > 0.1):
        return earlier
    top += int((first > first.max() / 2).argmax())
    return slice(top, height - bottom - int((last > last.max() / 2).argmax()))
