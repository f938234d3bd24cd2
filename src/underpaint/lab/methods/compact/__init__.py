"""The compact SCTNet, which is the shipped artistic model."""

from underpaint.lab.methods.compact import export, presets, recipe, settings, warm_start
from underpaint.lab.recipe import Method

METHOD = Method(
    settings.CompactSettings,
    recipe.CompactRecipe,
    presets,
    export.graphs,
    export.manifest,
    warm_start.load_run,
    warm_start.load_network,
)
