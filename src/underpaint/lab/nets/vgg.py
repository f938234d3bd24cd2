"""VGG features by layer name."""

import copy
from collections.abc import Iterable, Sequence
from typing import Literal, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool2d

from underpaint.lab.nets.hub import imagenet_weights
from underpaint.lab.nets.statistics import average

Depth = Literal["vgg16", "vgg19"]
type Padding = Literal["zeros", "reflect"]
type Features = dict[str, Tensor]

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

    def channels_last(self) -> Self:
        """Lay the weights out as convolutions on a CPU run fastest."""
        return self.to(memory_format=torch.channels_last)

    def load_imagenet(self) -> None:
        weights = imagenet_weights(self.depth)
        for i, (layer, conv) in enumerate(self.convs.items()):
            index = 2 * i + int(layer[4]) - 1  # torchvision counts each ReLU and pooling too
            conv.load_state_dict({k: weights[f"features.{index}.{k}"] for k in ("weight", "bias")})

    def mean_activations(self, photos: Iterable[Tensor]) -> Features:
        """Each channel's mean over the photos, (C,), floored so that none is nearly 0."""
        averages = [list(map(average, self(photo).values())) for photo in photos]
        means = (torch.cat(layer).mean(0) for layer in zip(*averages, strict=True))
        return {name: m.clamp_min(m.mean() / 4) for name, m in zip(self.layers, means, strict=True)}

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
        """From (N, 3, H, W) to a map (N, C, h, w) for each layer. With `last`, it stops there."""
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
