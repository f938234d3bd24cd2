"""What speed is compared with: the paper's SCTNet in eager float32 PyTorch, with random weights."""

from collections.abc import Callable

import torch

from underpaint.lab.methods.sctnet.network import EncoderDecoder
from underpaint.lab.nets.vgg import VGG


def baseline(side: int) -> Callable[[], object]:
    """A call that paints one square picture, with the style already analysed."""
    encoder, pixels = VGG("vgg19", ["relu4_1"], "reflect"), torch.rand(1, 3, side, side)
    network = EncoderDecoder("sct", "relu4_1").requires_grad_(False)
    code = network.describe(encoder(pixels))
    return lambda: network.survey(encoder(pixels), code)
