"""Starting from a run whose CCPL may have compared other features."""

from underpaint.lab.data import Data
from underpaint.lab.methods.cut.recipe import CutRecipe
from underpaint.lab.recipe import Weights


def load_run(recipe: CutRecipe, weights: Weights, data: Data) -> None:
    """If it did, CCPL's heads start anew."""
    if any(key.startswith("vgg.") for key in weights) != bool(recipe.vgg):
        recipe.prepare(data)
        own = "vgg.", "ccpl."
        weights = {key: x for key, x in weights.items() if not key.startswith(own)}
        weights |= {key: x for key, x in recipe.state_dict().items() if key.startswith(own)}
    recipe.load_state_dict(weights)
