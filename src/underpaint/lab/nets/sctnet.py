"""SCTNet at the paper's size (section 3.2): VGG-19 to relu4_1, SCT, and AdaIN's decoder."""

from itertools import pairwise

from torch import Tensor, nn

from underpaint.lab.nets.sct import SCT
from underpaint.lab.nets.vgg import VGG

# The channels through each resolution, from 1/8 up.
DECODER = ((512, 256), (256, 256, 256, 256, 128), (128, 128, 64), (64, 64, 3))


def decoder() -> nn.Sequential:
    layers: list[nn.Module] = []
    for stage in DECODER:
        for inputs, outputs in pairwise(stage):
            layers += [nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode="reflect"), nn.ReLU()]
        layers.append(nn.Upsample(scale_factor=2))
    return nn.Sequential(*layers[:-2])


class SCTNet(nn.Module):
    """Pixels are RGB in [0, 1] as (N, 3, H, W), with sides that are multiples of 8."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.sct, self.decoder = VGG("vgg19", ["relu4_1"]), SCT(512), decoder()
        for module in self.encoder.modules():
            if isinstance(module, nn.Conv2d):
                module.padding_mode = "reflect"  # as in the authors' encoder

    def describe(self, style: Tensor) -> tuple[Tensor, Tensor]:
        return self.sct.describe(self.encoder(style)["relu4_1"])

    def forward(self, content: Tensor, style: tuple[Tensor, Tensor]) -> Tensor:
        return self.decoder(self.sct(self.encoder(content)["relu4_1"], *style))
