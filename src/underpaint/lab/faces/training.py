"""Fine-tuning of the detector on mosaics of augmented crops."""

from collections import deque
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from underpaint.lab.faces import data
from underpaint.lab.faces.network import Detector
from underpaint.lab.machine import cpu_has_bf16

TILES = 3  # crops along a mosaic's side: on its own, a crop would show mostly padding
FACES, HARD, BATCH = 19, 4, 36  # crops in a batch: of faces, of earlier false finds, in all


def train(net: Detector, photos: list[data.Photo], steps: int, seed: int = 0) -> Iterator[float]:
    """Train `net` in place, and yield each step's loss."""
    random = np.random.default_rng(seed)
    faces = [(photo, face) for photo in photos for face in photo.faces]
    # Most labelled faces are specks in crowds. A large one can be shown at every size.
    odds = np.array([min(data.sizes(face), 60) for _, face in faces])
    odds *= np.concatenate([photo.confidence for photo in photos]) ** 7  # 0.7 is often wrong
    hard: deque[data.View] = deque(maxlen=1000)

    net.train().to(memory_format=torch.channels_last)
    net.stem.eval().requires_grad_(False)  # the dearest layer to train, and general enough
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, steps, pct_start=0.04)
    for step in range(steps):
        chosen = random.choice(len(faces), FACES, p=odds / odds.sum())
        views = [data.face_view(*faces[int(i)], random) for i in chosen]
        views += [hard[i] for i in random.permutation(len(hard))[: min(HARD, len(hard) // 50)]]
        fresh = len(views)
        others = random.integers(len(photos), size=BATCH - fresh)
        views += [data.any_view(photos[i], random) for i in others]
        order = random.permutation(BATCH)
        crops, boxes = zip(*(data.crop(views[i], random) for i in order), strict=True)
        with torch.autocast("cpu", torch.bfloat16, enabled=cpu_has_bf16()):
            found = _split(net(_join(torch.from_numpy(np.stack(crops))))).float()
        cost = loss(found, torch.from_numpy(np.stack([data.targets(each) for each in boxes])))
        optimiser.zero_grad()
        cost.backward()
        optimiser.step()
        schedule.step()
        if step > steps / 10:
            fired = order[(found[:, 0].amax((1, 2)).sigmoid() > 0.3).numpy()]
            # In a photo with faces, a false find is often a face that the labels lack.
            hard += [views[i] for i in fired if i >= fresh and not len(views[i].photo.faces)]
        yield cost.item()


def loss(found: Tensor, targets: Tensor) -> Tensor:
    """Quality focal loss on the heat map plus L1 on the boxes, for each unit of heat."""
    logit, heat = found[:, 0], targets[:, 0]
    entropy = binary_cross_entropy_with_logits(logit, heat, reduction="none")
    focal = entropy * (logit.sigmoid() - heat).square() * targets[:, 5].maximum(heat)
    boxes = (found[:, 1:] - targets[:, 1:5]).abs().mean(1) * heat
    return (focal + boxes / 2).sum() / heat.sum().clamp(min=1)


def _join(crops: Tensor) -> Tensor:
    """(N, side, side, 3) crops as mosaics of TILES x TILES."""
    grid = crops.unflatten(0, (-1, TILES, TILES)).transpose(2, 3)
    return grid.flatten(3, 4).flatten(1, 2)


def _split(maps: Tensor) -> Tensor:
    """The mosaics' (N, C, H, W) maps, cut into one for each crop."""
    grid = maps.unflatten(3, (TILES, -1)).unflatten(2, (TILES, -1))
    return grid.permute(0, 2, 4, 1, 3, 5).flatten(0, 2)
