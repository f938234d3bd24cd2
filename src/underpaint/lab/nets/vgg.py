"""VGG features by layer name, and the measures that stand for a style."""

import copy
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool2d

from underpaint.lab.nets.colour import palette
from underpaint.lab.nets.hub import imagenet_weights
from underpaint.lab.nets.statistics import moments, points, weigh

Depth = Literal["vgg16", "vgg19"]
Padding = Literal["zeros", "reflect"]
Features = dict[str, Tensor]

CONVOLUTIONS = {"vgg16": (2, 2, 3, 3, 3), "vgg19": (2, 2, 4, 4, 4)}
WIDTHS = (64, 128, 256, 512, 512)
STYLE_LAYERS = ("relu1_1", "relu2_1", "relu3_1", "relu4_1")
PHOTO_LAYERS = STYLE_LAYERS[:3]


def width(layer: str) -> int:
    """The number of channels at a layer such as "relu3_1"."""
    return WIDTHS[int(layer[4]) - 1]


class VGG(nn.Module):
    """A frozen VGG that maps RGB in [0, 1] to the features at `layers`, and stops at the last."""

    def __init__(
        self,
        depth: Depth = "vgg16",
        layers: Sequence[str] = STYLE_LAYERS,
        padding: Padding = "zeros",
    ) -> None:
        super().__init__()
        blocks = enumerate(CONVOLUTIONS[depth], 1)
        names = [f"relu{block}_{i + 1}" for block, count in blocks for i in range(count)]
        if unknown := set(layers) - set(names):
            raise ValueError(f"{depth} has no layer {min(unknown)}")
        self.depth, self.layers, self.convs = depth, tuple(layers), nn.ModuleDict()
        channels = 3
        for name in names[: names.index(max(layers)) + 1]:
            conv = nn.Conv2d(channels, width(name), 3, padding=1, padding_mode=padding)
            self.convs[name] = conv
            nn.init.kaiming_normal_(conv.weight)
            channels = width(name)
        self.mean = nn.Buffer(torch.tensor([0.485, 0.456, 0.406])[:, None, None])
        self.deviation = nn.Buffer(torch.tensor([0.229, 0.224, 0.225])[:, None, None])
        self.requires_grad_(False)

    def load_imagenet(self) -> None:
        weights = imagenet_weights(self.depth)
        for i, (layer, conv) in enumerate(self.convs.items()):
            index = 2 * i + int(layer[4]) - 1  # torchvision counts each ReLU and pooling too
            conv.load_state_dict({k: weights[f"features.{index}.{k}"] for k in ("weight", "bias")})

    def normalise(self, units: Features) -> None:
        """Divide these layers' channels by their units, and leave what follows them unchanged."""
        before = None
        for name, conv in self.convs.items():
            assert isinstance(conv, nn.Conv2d)
            assert conv.bias is not None
            if before is not None:
                conv.weight.mul_(before[:, None, None])
            if (before := units.get(name)) is not None:
                conv.weight.div_(before[:, None, None, None])
                conv.bias.div_(before)

    def up_to(self, layer: str) -> VGG:
        """The part that ends at that layer, with the very same weights."""
        part = copy.copy(self)
        convs = {name: conv for name, conv in self.convs.items() if name <= layer}
        part._modules = {"convs": nn.ModuleDict(convs)}
        return part

    def forward(self, pixels: Tensor, last: str | None = None) -> Features:
        """With `last`, it stops at that layer."""
        x, features = (pixels - self.mean) / self.deviation, {}
        for name, conv in self.convs.items():
            if name.endswith("_1") and name != "relu1_1":
                x = max_pool2d(x, 2)
            x = conv(x).relu_()
            if name in self.layers:
                features[name] = x
            if name == last:
                break
        return features


def measures(pixels: Tensor, features: Iterable[Tensor], mask: Tensor | None = None) -> Tensor:
    """All that a compact network is told of a style: its palette, then each layer's moments."""
    if mask is None:
        return torch.cat([palette(pixels), *chain(*map(moments, features))], 1)
    parts = [palette(pixels[..., ::3, ::3], weigh(mask, 3))]
    # Every third position is plenty, and does not fall in step with a JPEG's blocks.
    for x, (scale, cell) in zip(features, ((1, 3), (2, 3), (4, 1), (8, 1)), strict=True):
        parts += moments(points(x, cell), weigh(mask, scale * cell))
    return torch.cat(parts, 1)
