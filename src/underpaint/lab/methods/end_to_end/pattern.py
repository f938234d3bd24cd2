"""How the compact end-to-end model carries a photo's statistics: in one faint pattern, repeated."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pixel_shuffle, pixel_unshuffle

from underpaint.lab.methods.hiding.cells import Cells
from underpaint.lab.nets.colour import product
from underpaint.lab.nets.statistics import average

COMPONENTS = 16
SIZE = 0.6 / 255  # of a component in a cell


class StatisticsPattern(nn.Module):
    """The pattern holds principal components of the statistics' roots.

    It lies where covers are quietest, and turns its sign from cell to cell, so that a mean over the
    picture leaves little else. It is calibrated and not learned: a batch holds too few statistics.
    """

    def __init__(self, count: int, cell: int) -> None:
        super().__init__()
        self.side, self.typical = 2 * cell, nn.Buffer(torch.ones(count))
        self.whitening = nn.Buffer(torch.zeros(count, COMPONENTS))
        self.colouring = nn.Buffer(torch.zeros(COMPONENTS, count))
        self.patterns = nn.Buffer(torch.zeros(COMPONENTS, 3 * self.side**2))
        last = nn.Linear(128, count, bias=False)
        self.rest = nn.Sequential(nn.Linear(COMPONENTS, 128), nn.SiLU(), last)
        nn.init.zeros_(last.weight)

    def calibrate(self, statistics: Tensor, cells: Cells) -> None:
        roots = statistics.double().sqrt()
        variances, axes = (x[..., -COMPONENTS:] for x in torch.linalg.eigh(roots.T.cov()))
        deviations = (variances + 1e-2).sqrt()
        self.typical.copy_(roots.mean(0))
        self.whitening.copy_(axes / deviations)
        self.colouring.copy_((axes * deviations).T)
        quiet = torch.linalg.eigh(cells.whitening.double())[1].T[-COMPONENTS:]
        signed = quiet[..., None, None] * quiet.new_tensor([[1, -1], [-1, 1]])
        self.patterns.copy_(pixel_shuffle(signed, cells.cell).flatten(1))

    def write(self, carrier: Tensor, statistics: Tensor) -> Tensor:
        components = product((statistics.sqrt() - self.typical)[:, None], self.whitening)
        pattern = SIZE * product(components, self.patterns)[:, 0, :, None, None]
        return pixel_shuffle(pixel_unshuffle(carrier, self.side) + pattern, self.side)

    def read(self, carrier: Tensor, weight: Tensor | None) -> Tensor:
        """The decrypter. `weight` is for squares of `side`."""
        pattern = average(pixel_unshuffle(carrier, self.side), weight)[:, None]
        components = product(pattern, self.patterns.T) / (4 * SIZE)
        roots = self.typical + product(components, self.colouring) + self.rest(components)
        return roots[:, 0].square()
