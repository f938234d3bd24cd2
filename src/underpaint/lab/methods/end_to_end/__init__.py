"""The steganography paper's end-to-end model: one network paints and hides."""

from underpaint.lab.methods.end_to_end import presets, recipe
from underpaint.lab.methods.hiding import export, warm_start
from underpaint.lab.recipe import Method

METHOD = Method(
    recipe.EndToEndSettings,
    recipe.EndToEndRecipe,
    presets,
    export.graphs,
    export.manifest,
    warm_start.load_run,
)
