"""The face detector: the front of a pruned ResNet-18 under a CenterNet head."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

# ResNet-18's name of each block that is kept: its input, inner and output widths.
BLOCKS = {
    "layer1.0": (64, 32, 64),
    "layer1.1": (64, 32, 64),
    "layer2.0": (64, 96, 128),
    "layer2.1": (128, 80, 128),
    "layer3.0": (128, 224, 256),
}


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


class Block(nn.Module):
    """ResNet's basic block with a narrower middle. It halves the size where it widens."""

    def __init__(self, inputs: int, inner: int, outputs: int) -> None:
        super().__init__()
        widens = inputs != outputs
        self.first = _conv(inputs, inner, 3, 2 if widens else 1)
        self.second = _conv(inner, outputs, 3)
        self.shortcut = _conv(inputs, outputs, 1, 2) if widens else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu_()) + self.shortcut(x)).relu_()

    def load_pruned(self, weights: dict[str, Tensor], name: str) -> None:
        """Copy ResNet's block `name`, keeping the inner channels that add most to its output."""
        first = _layer(weights, f"{name}.conv1", f"{name}.bn1")
        second = _layer(weights, f"{name}.conv2", f"{name}.bn2")
        activity = (first["1.weight"].abs() + first["1.bias"]).relu()
        influence = second["0.weight"].square().sum((0, 2, 3)).sqrt()
        kept = (activity * influence).topk(len(self.first.get_parameter("0.weight"))).indices
        self.first.load_state_dict({k: x[kept] if x.ndim else x for k, x in first.items()})
        self.second.load_state_dict(second | {"0.weight": second["0.weight"][:, kept]})
        if isinstance(self.shortcut, nn.Sequential):
            shortcut = _layer(weights, f"{name}.downsample.0", f"{name}.downsample.1")
            self.shortcut.load_state_dict(shortcut)


class Detector(nn.Module):
    """Maps uint8 RGB (N, H, W, 3) to (N, 5, H / 8, W / 8). H and W are multiples of 16.

    The channels are the logit that a face's centre lies in the cell, that centre's x and y offsets
    from the cell's middle, and the logarithms of the face's width and height, all in cells.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(*_conv(3, 64, 7, 2), nn.MaxPool2d(3, 2, 1), nn.ReLU())
        self.blocks = nn.ModuleList(Block(*widths) for widths in BLOCKS.values())
        self.fine = _conv(128, 64, 1)
        self.coarse = nn.Sequential(_conv(256, 80, 1), nn.ReLU(), _conv(80, 64, 3))
        self.head = nn.Sequential(nn.ReLU(), _conv(64, 64, 3), nn.ReLU())
        self.output = nn.Conv2d(64, 5, 1)
        # Start from "no face here, but it would be three cells wide".
        start = {"weight": self.output.weight / 10, "bias": torch.tensor([-4.0, 0, 0, 1, 1])}
        self.output.load_state_dict(start)
        self.mean = nn.Buffer(255 * torch.tensor([0.485, 0.456, 0.406])[:, None, None])
        self.deviation = nn.Buffer(255 * torch.tensor([0.229, 0.224, 0.225])[:, None, None])

    def load_resnet18(self, weights: dict[str, Tensor]) -> None:
        """Start the backbone from a ResNet-18 whose weights have torchvision's names."""
        self.stem.load_state_dict(_layer(weights, "conv1", "bn1"))
        for name, block in zip(BLOCKS, self.blocks, strict=True):
            assert isinstance(block, Block)
            block.load_pruned(weights, name)

    def forward(self, pixels: Tensor) -> Tensor:
        x = self.stem((pixels.permute(0, 3, 1, 2).float() - self.mean) / self.deviation)
        for block in self.blocks[:-1]:
            x = block(x)
        context = interpolate(self.coarse(self.blocks[-1](x)), scale_factor=2)
        return self.output(self.head(self.fine(x) + context))


def _layer(weights: dict[str, Tensor], conv: str, norm: str) -> dict[str, Tensor]:
    """The state of one of ResNet's convolutions and its batch norm, named as `_conv` names it."""
    state = {f"1{k.removeprefix(norm)}": x for k, x in weights.items() if k.startswith(f"{norm}.")}
    return state | {"0.weight": weights[f"{conv}.weight"]}
