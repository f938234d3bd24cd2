"""The grade network and its loss: how far its grade lands from the true one, in Lab."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from underpaint.lab.grades.data import Examples
from underpaint.lab.losses.photographic import lab
from underpaint.render.grading.estimation import MOMENTS, network_input
from underpaint.render.grading.grade import IDENTITY, TO_RGB, TO_YIQ, Floats, basis

HIDDEN = 224
BATCH = 256
RATE = 3e-3
DECAY = 0.15
NOISE = 0.12  # on the inputs, in deviations, so that it cannot know a photo by heart
BLIND = 0.08  # the share of examples that show only their moments, as older saved styles do
STEP = 0.1  # of a grade's weights for a unit of the last layer


class GradeNetwork(nn.Module):
    """From summaries (N, n) to grades (N, 21, 3). `render.grading.estimation` runs its weights."""

    def __init__(self, summaries: Floats) -> None:
        super().__init__()
        given = torch.from_numpy(network_input(summaries, whole=True))
        self.centre, self.scale = given.mean(0).half().float(), (given.std(0) + 0.01).half().float()
        self.scale[-1] = 1
        sizes = (given.shape[1], HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, IDENTITY.size)
        self.layers = nn.ModuleList(nn.Linear(*size) for size in sizes)

    def forward(self, summaries: Tensor, whole: Tensor) -> Tensor:
        """`whole`, (N, 1), is 1 or, to show only the moments, 0."""
        x = ((torch.cat([summaries, whole], 1) - self.centre) / self.scale).clamp(-6, 6)
        if self.training:
            x = x + NOISE * torch.randn_like(x)
        x = torch.cat([x[:, :MOMENTS], x[:, MOMENTS:-1] * whole, x[:, -1:]], 1)
        for n, layer in enumerate(self.layers):
            x = layer(x.relu() if n else x)
        return torch.from_numpy(IDENTITY) + STEP * x.unflatten(1, IDENTITY.shape)

    def arrays(self) -> dict[str, Floats]:
        found = {"centre": self.centre, "scale": self.scale}
        for n, (layer, gain) in enumerate(zip(self.layers, (1, 1, STEP), strict=True)):
            found |= {f"{name}{n}": gain * x for name, x in layer.named_parameters()}
        return {name: x.detach().numpy() for name, x in found.items()}


def distance(grades: Tensor, before: Floats, after: Floats) -> Tensor:
    """The mean distance in Lab between RGB (N, n, 3) through the grades, and what it should be."""
    found = torch.from_numpy(basis(before @ TO_YIQ)) @ grades @ torch.from_numpy(TO_RGB)
    shown = found.clamp(0, 1)
    ours, theirs = (100 * lab(x.mT[..., None]) for x in (shown, torch.from_numpy(after)))
    beyond = 30 * (found - shown).abs().mean()  # clipped colours would have no gradient
    return ((ours - theirs).square().sum(1) + 1e-2).sqrt().mean() + beyond


def train(network: GradeNetwork, examples: Examples, steps: int) -> Iterator[float]:
    """Take the steps, giving each one's loss."""
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
    network.train()
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 100, 1 - step / steps)
        chosen = torch.randint(len(examples.summaries), (BATCH,)).numpy()
        summaries, before, after = (x[chosen] for x in examples)
        whole = (torch.rand(BATCH, 1) > BLIND).float()
        loss = distance(network(torch.from_numpy(summaries), whole), before, after)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        yield loss.item()


@torch.no_grad()
def score(network: GradeNetwork, examples: Examples) -> dict[str, float]:
    """The `distance` with whole summaries, with only their moments, and of doing nothing."""
    summaries, ones = torch.from_numpy(examples.summaries), torch.ones(len(examples.summaries), 1)
    grades = {
        "picture": network.eval()(summaries, ones),
        "moments": network(summaries, 0 * ones),
        "unchanged": torch.from_numpy(np.array(IDENTITY)),
    }
    return {name: distance(x, *examples[1:]).item() for name, x in grades.items()}
