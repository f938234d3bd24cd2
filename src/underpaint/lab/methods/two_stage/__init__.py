"""The steganography paper's two-stage model: AdaIN paints, and other networks hide."""

from underpaint.lab.methods.hiding import export, warm_start
from underpaint.lab.methods.two_stage import presets, recipe
from underpaint.lab.recipe import Method

METHOD = Method(
    recipe.TwoStageSettings,
    recipe.TwoStageRecipe,
    presets,
    export.graphs,
    export.manifest,
    warm_start.load_run,
)
