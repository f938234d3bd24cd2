"""DINOv2 (Oquab et al., 2023) as a feature extractor. No model may be trained against it."""

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import conv2d, interpolate, layer_norm

from underpaint.lab.nets import hub

HEAD_WIDTH = 64
EPSILON = 1e-6
PARTS = ("weight", "bias")


class Dinov2:
    """A vision transformer, made from weights that have the names of facebook/dinov2-small's."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        self._embeddings = _under("embeddings.", weights)
        self._norm = _under("layernorm.", weights)
        depth = sum(name.endswith("norm1.weight") for name in weights)
        self._blocks = [_block(_under(f"encoder.layer.{i}.", weights)) for i in range(depth)]

    @classmethod
    def small(cls) -> Dinov2:
        """ViT-S/14, from the Hugging Face hub or from its cache."""
        return cls(load_file(hub.download("facebook/dinov2-small", "model.safetensors")))

    @torch.no_grad()
    def __call__(self, picture: Tensor) -> Tensor:
        """(3, H, W) RGB in [0, 1] as (2, patches, channels): tokens halfway and at the end."""
        tokens, halfway, taps = self._embed(picture), len(self._blocks) // 2, []
        for blocks in (self._blocks[:halfway], self._blocks[halfway:]):
            tokens = nn.Sequential(*blocks)(tokens)
            taps.append(tokens[0, 1:])
        return layer_norm(torch.stack(taps), tokens.shape[2:], eps=EPSILON, **self._norm)

    def _embed(self, picture: Tensor) -> Tensor:
        """(1, 1 + patches, channels): the class token, then the patches, with their positions."""
        imagenet = torch.tensor([[0.485, 0.229], [0.456, 0.224], [0.406, 0.225]])[..., None, None]
        kernel, bias = (self._embeddings[f"patch_embeddings.projection.{k}"] for k in PARTS)
        patches = conv2d((picture - imagenet[:, 0]) / imagenet[:, 1], kernel, bias, kernel.shape[2])
        positions = self._embeddings["position_embeddings"]
        side = round(positions.shape[1] ** 0.5)
        square = positions[:, 1:].mT.reshape(1, -1, side, side)
        placed = patches + interpolate(square, patches.shape[1:], mode="bicubic")
        first = self._embeddings["cls_token"] + positions[:, :1]
        return torch.cat([first, placed.flatten(2).mT], 1)


def _under(prefix: str, weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): x for name, x in weights.items() if name.startswith(prefix)}


def _block(weights: dict[str, Tensor]) -> nn.Module:
    """A block as torch's own encoder layer, with LayerScale folded into the layers before it."""
    state = {name: x for name, x in weights.items() if name.startswith("norm")}
    for part in PARTS:
        inputs = [weights[f"attention.attention.{x}.{part}"] for x in ("query", "key", "value")]
        state[f"self_attn.in_proj_{part}"] = torch.cat(inputs)
        state[f"linear1.{part}"] = weights[f"mlp.fc1.{part}"]
        for ours, theirs, scale in (
            ("self_attn.out_proj", "attention.output.dense", "layer_scale1.lambda1"),
            ("linear2", "mlp.fc2", "layer_scale2.lambda1"),
        ):
            state[f"{ours}.{part}"] = torch.diag(weights[scale]) @ weights[f"{theirs}.{part}"]
    hidden, width = state["linear1.weight"].shape
    # It stays in training mode, without dropout: eval's fast path holds the whole attention matrix.
    layer = nn.TransformerEncoderLayer(
        width, width // HEAD_WIDTH, hidden, 0, "gelu", EPSILON, batch_first=True, norm_first=True
    )
    layer.load_state_dict(state)
    return layer
