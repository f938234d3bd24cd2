"""The CCPL paper's networks: VGG's features, a feature transform, and AdaIN's decoder."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from underpaint.lab.methods.sctnet.transforms import TRANSFORMS
from underpaint.lab.nets.statistics import weigh
from underpaint.lab.nets.vgg import Features, width

# Each is named after the convolution of VGG-19 that it undoes, and has these outputs.
DECODER = {"4_1": 256, "3_4": 256, "3_3": 256, "3_2": 256, "3_1": 128}
DECODER |= {"2_2": 128, "2_1": 64, "1_2": 64, "1_1": 3}


class Decoder(nn.ModuleDict):
    """From relu4_1 or relu3_1 to RGB. `narrow` divides its inner widths."""

    def __init__(self, layer: str, narrow: int = 1) -> None:
        super().__init__()
        inputs, names = width(layer), list(DECODER)
        for name in names[0 if layer == "relu4_1" else 3 :]:
            outputs = max(DECODER[name] // narrow, 3)
            self[name] = conv = nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode="reflect")
            nn.init.kaiming_normal_(conv.weight, nonlinearity="linear")
            inputs = outputs
        conv.load_state_dict({"weight": conv.weight / 5, "bias": torch.full((3,), 0.5)})  # grey

    def forward(self, x: Tensor) -> Tensor:
        *inner, (_, last) = self.items()
        for name, conv in inner:
            x = conv(x).relu_()
            if name.endswith("_1"):
                x = interpolate(x, scale_factor=2)
        return last(x).float()


class EncoderDecoder(nn.Module):
    """The transform and the decoder. It is given VGG's features at `layers`.

    A mask, (N, 1, H, W) in [0, 1], says how much each pixel counts in statistics.
    """

    def __init__(self, transform: str, layer: str, narrow: int = 1) -> None:
        super().__init__()
        self.transform, self.decoder = TRANSFORMS[transform](width(layer)), Decoder(layer, narrow)
        block = int(layer[4])
        self.layers = [f"relu{block + i}_1" for i in range(self.transform.LEVELS)]
        self.cell = 2 ** (block - 1)
        self.stride = self.cell * 2 ** (self.transform.LEVELS - 1)

    def describe(self, style: Features, mask: Tensor | None = None) -> Tensor:
        return self.transform.describe(self._maps(style), self._weight(mask)).float()

    def survey(
        self, content: Features, code: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The painting (N, 3, H, W), not yet clamped, and the conditioning that `paint` takes."""
        conditioning = self.transform.survey(self._maps(content), code, self._weight(mask))
        return self.paint(content, conditioning), conditioning

    def paint(self, content: Features, conditioning: Tensor) -> Tensor:
        return self.decoder(self.transform(self._maps(content), conditioning))

    def _maps(self, features: Features) -> list[Tensor]:
        return [features[layer] for layer in self.layers]

    def _weight(self, mask: Tensor | None) -> Tensor | None:
        return None if mask is None else weigh(mask, self.cell)
