"""The photo network's graphs, which give colour maps in place of pixels, and its manifest."""

from underpaint.lab.graphs import Call
from underpaint.lab.methods.compact.export import conditioned_facts, conditioned_graphs
from underpaint.lab.methods.photo.network import BANDS
from underpaint.lab.methods.photo.recipe import PhotoRecipe
from underpaint.models.manifest import GradingManifest


def graphs(recipe: PhotoRecipe) -> dict[str, Call]:
    return conditioned_graphs(recipe, finish=lambda maps: maps)


def manifest(recipe: PhotoRecipe) -> GradingManifest:
    return GradingManifest(**conditioned_facts(recipe), contrast_gains=len(BANDS))
