"""Feature transforms, which give VGG's features of a photo a style."""

from underpaint.lab.methods.sctnet.transforms.adain import AdaIN
from underpaint.lab.methods.sctnet.transforms.base import Transform
from underpaint.lab.methods.sctnet.transforms.linear import Linear
from underpaint.lab.methods.sctnet.transforms.sanet import SANet
from underpaint.lab.methods.sctnet.transforms.sct import SCT

TRANSFORMS: dict[str, type[Transform]] = {
    "sct": SCT,
    "adain": AdaIN,
    "sanet": SANet,
    "linear": Linear,
}
