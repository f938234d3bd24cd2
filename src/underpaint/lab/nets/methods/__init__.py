"""Ways to fuse a style into VGG's features of a photo, one to a file."""

from underpaint.lab.nets.methods.adain import AdaIN
from underpaint.lab.nets.methods.base import Method
from underpaint.lab.nets.methods.linear import Linear
from underpaint.lab.nets.methods.sanet import SANet
from underpaint.lab.nets.methods.sct import SCT

METHODS: dict[str, type[Method]] = {"sct": SCT, "adain": AdaIN, "sanet": SANet, "linear": Linear}
