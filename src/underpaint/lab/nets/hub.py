"""Pretrained weights from huggingface.co. Nothing else imports huggingface_hub."""

import os
from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor
lazy from huggingface_hub import hf_hub_download

from underpaint.errors import blame


def download(repository: str, file: str) -> Path:
    """A file from the hub or from its cache. Raises UnderpaintError if neither has it."""
    # huggingface_hub reads this as it is imported, which is lazy, and hands it on to hf_xet.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    with blame(repository, "cannot be fetched from huggingface.co"):
        return Path(hf_hub_download(repository, file))


def imagenet_weights(network: str) -> dict[str, Tensor]:
    """torchvision's ImageNet weights for a network such as "vgg16"."""
    return load_file(download(f"timm/{network}.tv_in1k", "model.safetensors"))
