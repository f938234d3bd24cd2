"""The CCPL paper's encoder-decoder networks: SCTNet, and AdaIN, SANet and Linear in its place."""

from underpaint.lab.methods.sctnet import export, presets, recipe, warm_start
from underpaint.lab.recipe import Method

METHOD = Method(
    recipe.SCTNetSettings,
    recipe.SCTNetRecipe,
    presets,
    export.graphs,
    export.manifest,
    warm_start.load_run,
)
