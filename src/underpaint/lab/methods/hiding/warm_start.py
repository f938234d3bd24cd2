"""Starting a hiding model from another run."""

from underpaint.lab.data import Data
from underpaint.lab.methods.hiding.recipe import HidingRecipe
from underpaint.lab.methods.sctnet.decoding import prepare_encoder
from underpaint.lab.methods.sctnet.warm_start import load_matching
from underpaint.lab.recipe import Weights


def load_run(recipe: HidingRecipe, weights: Weights, data: Data) -> None:
    """From an AdaIN run, take its VGG and decoder; from a run of the same model, everything."""
    prepare_encoder(recipe.vgg, recipe.settings, data)
    load_matching(recipe, weights)
    recipe.calibrate(data)
    recipe.load_state_dict(weights, strict=False)  # what was learned outranks the calibration
