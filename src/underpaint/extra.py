"""Whether the train extra is installed."""

from importlib.util import find_spec

from underpaint.errors import UnderpaintError

EXTRA = "torch lightning_fabric onnxscript safetensors huggingface_hub tyro torchmetrics matplotlib"


def has_extra() -> bool:
    return all(map(find_spec, EXTRA.split()))


def require_extra() -> None:
    if not has_extra():
        raise UnderpaintError("this needs the train extra: pip install '.[train]' in a checkout")
