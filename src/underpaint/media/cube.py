"""Colour tables, and the .cube files that editors keep them in."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint.errors import UnderpaintError, blame

type Table = NDArray[np.float32]
"""(n, n, n, 3) RGB in [0, 1], indexed by blue, green and red."""

SUFFIX = ".cube"
MAX_NODES = 129
MAX_BYTES = 100_000_000
BAKED_NODES = 86  # of a table that takes in curves or another input range: one every third level


def lattice(nodes: int) -> Table:
    """The table that changes nothing."""
    return np.indices((nodes,) * 3, np.float32)[::-1].transpose(1, 2, 3, 0) / np.float32(nodes - 1)


def resampled(table: Table, nodes: int) -> Table:
    """The same map with that many nodes on each axis."""
    return table if nodes == len(table) else _at(table, [np.linspace(0, 1, nodes)] * 3)


def interpolation(nodes: int, places: NDArray[Any]) -> NDArray[np.float32]:
    """The weights (places, nodes) of evenly spaced nodes, at places in [0, 1]."""
    distances = places.clip(0, 1)[:, None] * (nodes - 1) - np.arange(nodes)
    return np.maximum(1 - np.abs(distances), 0).astype(np.float32)


def cube_text(table: Table) -> str:
    rows = (f"{r:.6f} {g:.6f} {b:.6f}" for r, g, b in table.reshape(-1, 3).tolist())
    return "\n".join(['TITLE "Underpaint"', f"LUT_3D_SIZE {len(table)}", *rows, ""])


def read_cube(path: Path) -> Table:
    """A file with a 3D table, a curve for each channel (1D), or curves and then a table."""
    with blame(path, "not a .cube LUT", ValueError):
        with path.open("rb") as file:
            if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise UnderpaintError(
                    f"{path}: over the limit of {MAX_BYTES // 10**6} MB for a LUT"
                )
        text = io.StringIO(data.decode("utf-8-sig", "replace"), newline=None)
        header = _header(text)
        points, nodes = (_size(header, kind) for kind in ("1D", "3D"))
        if nodes > MAX_NODES:
            raise UnderpaintError(f"{path}: over the limit of {MAX_NODES} points a side for a LUT")
        if not points + nodes:
            raise ValueError("it has no LUT_3D_SIZE")
        rows = np.loadtxt(text, np.float32, ndmin=2)
        if rows.shape != (points + nodes**3, 3) or not np.isfinite(rows).all():
            raise ValueError(f"it should have {points + nodes**3} rows of three numbers")
        return _baked(header, rows[:points], rows[points:].reshape(nodes, nodes, nodes, 3))


def _header(text: io.StringIO) -> dict[str, list[str]]:
    """The words after each keyword. `text` is left at the first row of numbers."""
    header: dict[str, list[str]] = {}
    start = 0
    while line := text.readline():
        if words := line.partition("#")[0].split():
            if not words[0][0].isalpha():
                text.seek(start)
                return header
            header[words[0].upper()] = words[1:]
        start = text.tell()
    raise ValueError("it has no rows of numbers")


def _size(header: dict[str, list[str]], kind: str) -> int:
    """The number of points in the 1D or 3D part; 0 if there is none."""
    match header.get(key := f"LUT_{kind}_SIZE"):
        case None:
            return 0
        case [word] if word.isdecimal() and int(word) >= 2:
            return int(word)
    raise ValueError(f"its {key} is not a whole number from 2 up")


def _baked(header: dict[str, list[str]], curves: NDArray[np.float32], table: Table) -> Table:
    """One table over inputs from 0 to 1, for the curves and the table; either may be empty."""
    places = plain = np.linspace((0, 0, 0), 1, BAKED_NODES)
    if len(curves):
        even, places = np.linspace(0, 1, len(curves)), _in_range(header, "1D", places)
        places = np.stack([np.interp(places[:, n], even, curves[:, n]) for n in range(3)], 1)
    if len(table):
        places = _in_range(header, "3D", places)
    else:
        table = lattice(2)
    return (table if np.array_equal(places, plain) else _at(table, list(places.T))).clip(0, 1)


def _in_range(header: dict[str, list[str]], kind: str, values: NDArray[Any]) -> NDArray[Any]:
    """RGB as shares of that part's input range, which Adobe and Resolve state differently."""
    bounds = [header.get("DOMAIN_MIN", ["0"]), header.get("DOMAIN_MAX", ["1"])]
    low, high = (np.array(x, float) for x in header.get(f"LUT_{kind}_INPUT_RANGE", bounds))
    if not (np.isfinite(low).all() and np.isfinite(high).all() and (low < high).all()):
        raise ValueError("its input range is empty")
    return np.asarray((values - low) / (high - low))


def _at(table: Table, places: Sequence[NDArray[Any]]) -> Table:
    """The table's values at every combination of these reds, greens and blues."""
    for along in reversed(places):
        table = np.moveaxis(np.tensordot(interpolation(table.shape[0], along), table, 1), 0, 2)
    return np.ascontiguousarray(table)
