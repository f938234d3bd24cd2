"""Starting from a run with another transform, or with other CCPL layers."""

from underpaint.lab.data import Data
from underpaint.lab.recipe import Recipe, Weights


def load_run(recipe: Recipe, weights: Weights, data: Data) -> None:
    recipe.prepare(data)
    load_matching(recipe, weights)


def load_matching(recipe: Recipe, weights: Weights) -> None:
    """Load all that has the same name and shape, but VGG only whole. Some of the decoder must."""
    own = recipe.state_dict()
    matching = {key: x for key, x in weights.items() if key in own and x.shape == own[key].shape}
    if not any(key.startswith("network.decoder.") and x.ndim == 4 for key, x in matching.items()):
        raise RuntimeError("no layer of the decoder fits")
    if any(key.startswith("vgg.") and key not in matching for key in own):
        matching = {key: x for key, x in matching.items() if not key.startswith("vgg.")}
    recipe.load_state_dict(matching, strict=False)
