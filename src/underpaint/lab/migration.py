"""Today's names for the weights and settings in checkpoints 1 and model folders 1 to 4."""

import re

from torch import Tensor

from underpaint.lab.settings import Stage

NETWORK_KEYS = {"reaches.": "ranges.", "method.": "transform."}
CHECKPOINT_KEYS = (  # applied in turn
    (r"recipe\.objective\.(ccpl\.|units)", r"recipe.perceptual.\1"),
    (r"recipe\.(?:objective|translating)\.", "recipe."),
    (r"recipe\.judging\.", "adversary.0."),
    *((rf"recipe\.network\.{old}", f"recipe.network.{new}") for old, new in NETWORK_KEYS.items()),
)


def upgrade_stage(stage: Stage) -> Stage:
    """A stage of any version, with today's names."""
    return {"transform" if key == "method" else key: value for key, value in stage.items()}


def upgrade_network(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights of a model folder of any version, with today's keys."""
    return {_renamed(key, *NETWORK_KEYS.items()): x for key, x in weights.items()}


def upgrade_checkpoint(tensors: dict[str, Tensor], recipe: str) -> dict[str, Tensor]:
    """The tensors of a version 1 checkpoint of that recipe, with today's keys."""
    tensors = {_renamed(key, *CHECKPOINT_KEYS): x for key, x in tensors.items()}
    if recipe in ("two-stage", "end-to-end"):
        del tensors["recipe.perceptual.units"]  # stored, but never read
    return tensors


def _renamed(key: str, *prefixes: tuple[str, str]) -> str:
    for old, new in prefixes:
        key = re.sub(f"^{old}", new, key)
    return key
