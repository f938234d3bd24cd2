"""The compact SCTNet for photographs, which is the shipped photo model."""

from underpaint.lab.methods.photo import export, presets, recipe
from underpaint.lab.recipe import Method

METHOD = Method(recipe.PhotoSettings, recipe.PhotoRecipe, presets, export.graphs, export.manifest)
