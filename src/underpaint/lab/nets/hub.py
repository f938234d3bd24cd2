"""Pretrained weights."""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from underpaint.errors import blame


def imagenet_weights(network: str) -> dict[str, Tensor]:
    """torchvision's, from the Hugging Face hub or from its cache."""
    name = f"timm/{network}.tv_in1k"
    with blame(name, "cannot be fetched from huggingface.co"):
        return load_file(hf_hub_download(name, "model.safetensors"))
