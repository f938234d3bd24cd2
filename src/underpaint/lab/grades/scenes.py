"""The scene network: MobileNetV3-Small, unchanged, with two linear read-outs fitted to photos."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn.functional import hardsigmoid, hardswish, relu
from torch.nn.utils import fuse_conv_bn_weights

from underpaint.media.arrays import Pixels
from underpaint.render.grading.likeness import network_input

BACKBONE = "timm/mobilenetv3_small_100.lamb_in1k"
STAGES = (1, 2, 3, 2, 3)  # blocks in each
HALVING = ("0.0", "1.0", "2.0", "4.0")
FACES = (0.03, 0.08)  # heights, as shares of the picture's, between which a face comes to matter
RIDGE = 1000
LOWEST = -0.376  # of hardswish

type Weights = dict[str, Tensor]


def _conv(weights: Weights, name: str, norm: str | None, stride: int = 1) -> nn.Conv2d:
    """timm's convolution `name`, with its batch norm folded in."""
    weight, bias = weights[f"{name}.weight"], weights.get(f"{name}.bias")
    if norm:
        mean, variance, gain, shift = (
            weights[f"{norm}.{x}"] for x in ("running_mean", "running_var", "weight", "bias")
        )
        weight, bias = fuse_conv_bn_weights(weight, bias, mean, variance, 1e-5, gain, shift)
    outputs, inputs, side, _ = weight.shape
    groups = outputs if name.endswith("_dw") else 1
    conv = nn.Conv2d(inputs * groups, outputs, side, stride, side // 2, groups=groups)
    conv.load_state_dict({"weight": weight, "bias": bias})
    return conv


class Block(nn.Module):
    """An inverted residual block. The first has no expansion, and two have no gate."""

    def __init__(self, weights: Weights, stage: int, number: int) -> None:
        super().__init__()
        at, stride = f"blocks.{stage}.{number}.", 2 if f"{stage}.{number}" in HALVING else 1
        names = ("conv_pw", "conv_dw", "conv_pwl") if stage else ("conv_dw", "conv_pw")
        *inner, self.project = (
            _conv(weights, at + name, f"{at}bn{n}", stride if name == "conv_dw" else 1)
            for n, name in enumerate(names, 1)
        )
        gate = [f"{at}se.conv_{x}" for x in ("reduce", "expand")]
        self.gate = nn.ModuleList(_conv(weights, x, None) for x in gate if f"{x}.bias" in weights)
        self.is_residual = number > 0
        self.inner, self.activation = nn.ModuleList(inner), hardswish if stage > 1 else relu

    def forward(self, given: Tensor) -> Tensor:
        x = given
        for conv in self.inner:
            x = self.activation(conv(x))
        if self.gate:
            x = x * hardsigmoid(self.gate[1](self.gate[0](x.mean((2, 3), keepdim=True)).relu()))
        x = self.project(x)
        return x + given if self.is_residual else x


class SceneNetwork(nn.Module):
    """From uint8 RGB (N, H, W, 3) to (N, 577): how 576 features differ from an ordinary photo's,
    in deviations, and a score that is near 1 if the picture shows people and near 0 if not."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        blocks = (Block(weights, s, n) for s, count in enumerate(STAGES) for n in range(count))
        first = _conv(weights, "conv_stem", "bn1", 2)
        last = _conv(weights, "blocks.5.0.conv", "blocks.5.0.bn1")
        self.backbone = nn.Sequential(first, nn.Hardswish(), *blocks, last, nn.Hardswish())
        self.mean = nn.Buffer(255 * torch.tensor([0.485, 0.456, 0.406])[:, None, None])
        self.centre = nn.Buffer(torch.zeros(2 * last.out_channels))
        self.scale = nn.Buffer(torch.ones(2 * last.out_channels))
        self.people = nn.Buffer(torch.zeros(2 * last.out_channels))
        self.usual_people = nn.Buffer(torch.zeros(1))

    def features(self, pixels: Tensor) -> Tensor:
        """The roots of each channel's mean, and then of its maximum."""
        x = self.backbone((pixels.permute(0, 3, 1, 2).float() - self.mean) / (255 * 0.226))
        return (torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1) - LOWEST).relu().sqrt()

    def forward(self, pixels: Tensor) -> Tensor:
        x = (self.features(pixels) - self.centre) / self.scale
        return torch.cat([x.chunk(2, 1)[0], x @ self.people[:, None] + self.usual_people], 1)

    @torch.no_grad()
    def fit(self, photos: Iterable[tuple[Pixels, float]]) -> None:
        """Fit both read-outs to photos, each with the height of its largest face or 0."""
        rows = [(self.features(torch.tensor(network_input(x))), face) for x, face in photos]
        x, faces = torch.cat([x for x, _ in rows]), torch.tensor([face for _, face in rows])
        wanted = ((faces - FACES[0]) / (FACES[1] - FACES[0])).clamp(0, 1)
        self.centre[:], self.scale[:] = x.mean(0), x.std(0) + 1e-3
        self.usual_people[:] = wanted.mean()
        x = (x - self.centre) / self.scale
        self.people[:] = torch.linalg.solve(x.T @ x + RIDGE * torch.eye(x.shape[1]), x.T @ wanted)
