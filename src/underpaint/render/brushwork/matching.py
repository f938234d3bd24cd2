"""PatchMatch (Barnes et al.), with turned patches and an even use of the style (Kaspar et al.)."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from underpaint.media.parallel import in_parallel
from underpaint.render.brushwork import patches
from underpaint.render.brushwork.atlas import CODEBOOK, Level
from underpaint.render.brushwork.field import Field
from underpaint.render.brushwork.filters import Floats, Places, blur, look_up, turn_by

type Nodes = NDArray[np.intp]

SEARCHED = 768  # of the codebook's patches, for each node
ECHO = 3.0  # the factor on the cost of a patch that its neighbour has too
STEERING = 4.7  # in the level's units, for a stroke right across the wanted direction
WEAR = 0.7  # in those units, for each factor of e by which a place is overused
SHARING = 3.0  # and by which a style of a mix is
OBJECTS = 4.0  # in those units, for a part of an object in an even area
JITTER, WOBBLE = 1.2, 0.12  # pixels, radians


@dataclass(frozen=True)
class Queries:
    """What each node asks for. All are flat over the grid."""

    keys: Floats
    """The described patch of the picture so far, as turned by `turns`."""
    turns: Places
    grain: Places
    """The wanted direction, as `Level.grain`."""
    boldness: Floats
    """From 0 to 1: how much it minds a patch with less contrast than is usual in the style."""
    evenness: Floats
    """From 0 to 1: how much an object of the style would stand out there."""
    coherence: Floats
    """The factor on the cost of a patch that carries on a stroke which is there already."""


class Matcher:
    """Improves a field at one level. Each node keeps the cheapest patch that it is offered."""

    def __init__(self, level: Level, queries: Queries, rng: np.random.Generator) -> None:
        self._level, self._queries, self._rng = level, queries, rng
        self._steering = queries.grain * np.float32(STEERING * level.unit)
        self._shyness = queries.evenness * np.float32(OBJECTS * level.unit)
        self._prices = level.prices.copy()

    def search(self, nodes: Nodes) -> tuple[Places, Places]:
        """For these nodes, the centre and turn of the best in a random part of the codebook."""
        level, queries = self._level, self._queries
        fixed = level.energy + look_up(self._prices, level.centres)
        objects = look_up(level.objects, level.centres)
        keys = np.column_stack([-2 * level.keys, -level.coherence, level.timid, objects, fixed])
        along = (self._steering * queries.turns.conj() ** 2).real
        asked = np.column_stack(
            [queries.keys, along, queries.boldness, self._shyness, np.ones_like(along)]
        )[nodes]
        best, count = np.empty(len(nodes), np.intp), SEARCHED * (4 if len(along) < 3000 else 1)
        order = self._rng.permutation(len(nodes))
        parts = np.array_split(order, max(len(nodes) * count // 200_000, 1))

        def choose(i: int) -> None:
            part, first = parts[i], i * count % CODEBOOK
            best[part] = first + (asked[part] @ keys[first : first + count].T).argmin(1)

        in_parallel(choose, range(len(parts)))
        return level.centres[best], level.turns[best] * queries.turns[nodes].conj()

    def improve(self, field: Field, rounds: int, inertia: Floats | None = None) -> Field:
        """`inertia` is flat over the grid: at 1 a node keeps its patch, and at 0 it is free."""
        level, shape = self._level, field.source.shape
        self._centres = field.source.ravel() * np.float32(level.scale)
        self._turns, nodes = field.turn.flatten(), np.arange(field.source.size)
        self._charge_wear()
        self._costs = np.zeros(len(nodes), np.float32)
        self._free = np.ones_like(self._costs) if inertia is None else 1 - inertia
        grid, nodes = nodes.reshape(shape), nodes[self._free > 0]
        costs = self._cost(nodes, self._centres[nodes], self._turns[nodes])
        self._costs[nodes] = costs * (self._queries.coherence * self._free)[nodes]
        self._offer(nodes, *self.search(nodes), 1)
        for _ in range(rounds):
            self._jitter(nodes)
            self._charge_echoes(shape)
            self._propagate(grid, field.spacing * level.scale)
        source = self._centres.reshape(shape) / np.float32(level.scale)
        return replace(field, source=source, turn=self._turns.reshape(shape))

    def _charge_wear(self) -> None:
        """Make overused places dear, or one patch would be stamped all over an even area."""
        density = self._level.density
        pixels = look_up(np.arange(density.size).reshape(density.shape), self._centres)
        uses = np.bincount(pixels, minlength=density.size).reshape(density.shape) / len(pixels)
        overuse = blur(uses.astype(np.float32), 2.2) / (density + np.float32(1e-9))
        self._prices += WEAR * self._level.unit * np.log(np.maximum(overuse, 1))
        used, due = (np.add.reduceat(x.sum(0), self._level.starts) for x in (uses, density))
        widths = np.diff(self._level.starts, append=density.shape[1])
        excess = np.log(np.maximum(used / (due + 1e-9), 1)).repeat(widths)
        self._prices += SHARING * self._level.unit * excess

    def _charge_echoes(self, shape: tuple[int, ...]) -> None:
        """Neighbours with one patch would make a row of stamps, so the second is to give it up."""
        centres, echoes = self._centres.reshape(shape), np.zeros(shape, bool)
        echoes[1:] = abs(centres[1:] - centres[:-1]) < 1.5
        echoes[:, 1:] |= abs(centres[:, 1:] - centres[:, :-1]) < 1.5
        self._costs[echoes.ravel()] *= ECHO

    def _jitter(self, nodes: Nodes) -> None:
        right, down, angle = self._rng.standard_normal((3, len(nodes)), np.float32)
        centres = self._centres[nodes] + JITTER * (right + 1j * down)
        self._offer(nodes, centres, self._turns[nodes] * turn_by(WOBBLE * angle), 0.8)

    def _propagate(self, nodes: Nodes, spacing: float) -> None:
        """Offer each node the continuation of its four neighbours' patches."""
        for step, givers, takers in (
            (1, nodes[:, :-1], nodes[:, 1:]),
            (1j, nodes[:-1], nodes[1:]),
            (-1, nodes[:, 1:], nodes[:, :-1]),
            (-1j, nodes[1:], nodes[:-1]),
        ):
            turns, takers = self._turns[givers].ravel(), takers.ravel()
            centres = self._centres[givers].ravel() + turns * (step * spacing)
            new = (abs(centres - self._centres[takers]) > 0.2) & (self._free[takers] > 0)
            takers = takers[new]
            self._offer(takers, centres[new], turns[new], self._queries.coherence[takers])

    def _offer(
        self, nodes: Nodes, centres: Places, turns: Places, discount: Floats | float
    ) -> None:
        costs = self._cost(nodes, centres, turns) * discount
        better = costs < self._costs[nodes]
        nodes = nodes[better]
        self._centres[nodes], self._turns[nodes] = centres[better], turns[better]
        self._costs[nodes] = costs[better]

    def _cost(self, nodes: Nodes, centres: Places, turns: Places) -> Floats:
        level, queries, steering = self._level, self._queries, self._steering[nodes]
        frames = turns * queries.turns[nodes]
        keys = patches.describe(level.oversampled, centres, frames, level.projection)
        timid = np.maximum(level.bold - patches.contrast(keys), 0) * queries.boldness[nodes]
        keys -= queries.keys.take(nodes, 0)
        grain = look_up(level.grain, centres)
        askew = abs(steering) - (grain.conj() * turns * turns * steering).real
        price = look_up(self._prices, centres)
        price += look_up(level.objects, centres) * self._shyness[nodes]
        return np.einsum("ij,ij->i", keys, keys) + timid + askew + price
