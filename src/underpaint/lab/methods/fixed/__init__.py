"""A network with instance normalisation that learns one style (Ulyanov et al., 2016).

It has CUT's generator, and so CUT's export.
"""

from underpaint.lab.methods.cut import export
from underpaint.lab.methods.fixed import presets, recipe
from underpaint.lab.recipe import Method

METHOD = Method(recipe.FixedSettings, recipe.FixedRecipe, presets, export.graphs, export.manifest)
