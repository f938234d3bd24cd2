"""Unpaired translation by CUT, with CCPL as an option (CCPL paper, section 4.4)."""

from underpaint.lab.methods.cut import export, presets, recipe, warm_start
from underpaint.lab.recipe import Method

METHOD = Method(
    recipe.CutSettings,
    recipe.CutRecipe,
    presets,
    export.graphs,
    export.manifest,
    warm_start.load_run,
)
